"""What an answer rests on, and how to get it again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version

from pqsim.model.result import Assumption, Result
from pqsim.report.common.document import Document, Listing, Section, Table
from pqsim.report.common.words import counted, listed, short_key
from pqsim.spec.loading import dump
from pqsim.spec.scenario import Scenario

_MOST_NAMED = 24


def assumptions(results: Iterable[Result]) -> Section:
    """The inputs that any of the results assumed: the guesses by name, and on request all with their values."""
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
    note = "The ± covers the simulation's own error, not these inputs. Set any that you know."
    if not by_key:
        return Section("Assumed inputs", [])
    return Section("Assumed inputs", [table.noting(note)], brief=f"{_in_brief(by_key)} {note} --detail lists them.")


def _in_brief(by_key: Mapping[str, Sequence[Assumption]]) -> str:
    """Names all but Oracle's own defaults, which a DBA can look up and most leave alone."""
    keys = [key for key, each in by_key.items() if not all(a.is_oracle_default for a in each)]
    plans = [key for key in keys if key.startswith("statements.") and key.endswith(".plan")]
    names = list(dict.fromkeys(short_key(key) for key in keys if key not in plans))
    if plans:
        statements = (key.removeprefix("statements.").removesuffix(".plan") for key in plans)
        names.insert(0, f"the CPU time of {listed(statements)}")
    if defaults := len(by_key) - len(keys):
        names.append(counted(defaults, "Oracle default"))
    return f"Not given, so assumed: {listed(names, _MOST_NAMED)}."


def reproducible(
    document: Document, command: str, seed: int, exact: bool, scenarios: Mapping[str, Scenario]
) -> Document:
    """The document with the command, version, seed and scenarios (by name) that give the same numbers again."""
    method = "every request" if exact else "this"
    how = f"pqsim {version('pqsim')} simulated {method} with seed {seed}. These are predictions, not measurements."
    sections = [Section(f"Scenario {name}", [Listing(dump(each))], detail=True) for name, each in scenarios.items()]
    return replace(document, sections=[*document.sections, *sections, Section("To reproduce", [how, Listing(command)])])
