"""What an answer rests on, and how to get it again."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version

from pqsim.model.result import Assumption, Result
from pqsim.report.document import Document, Listing, Section, Table
from pqsim.report.words import listed
from pqsim.spec.loading import dump
from pqsim.spec.scenario import Scenario


def assumptions(results: Iterable[Result]) -> Section:
    """The inputs that any of the results assumed."""
    by_key: dict[str, list[Assumption]] = {}
    for result in results:
        for assumption in result.assumed:
            by_key.setdefault(assumption.key, []).append(assumption)
    table = Table.of(
        by_key.values(),
        {
            "Key": lambda each: each[0].key,
            "Value": lambda each: listed(dict.fromkeys(assumption.value for assumption in each)),
            "Basis": lambda each: listed(dict.fromkeys(assumption.basis for assumption in each)),
        },
    )
    note = "The ± covers sampling and chance, not these inputs. Set any that you know."
    return Section("Assumed inputs", [table.noting(note)])


def reproducible(
    document: Document, command: str, seed: int, exact: bool, scenarios: Mapping[str, Scenario]
) -> Document:
    """The document with the command, version, seed and scenarios (by name) that give the same numbers again."""
    method = "every request" if exact else "a sample of the requests, where there were many"
    how = f"pqsim {version('pqsim')} simulated {method}, with seed {seed}. These are predictions, not measurements."
    sections = [Section(f"Scenario {name}", [Listing(dump(each))], detail=True) for name, each in scenarios.items()]
    return replace(document, sections=[*document.sections, *sections, Section("To reproduce", [how, Listing(command)])])
