"""The advise command."""

from pathlib import Path
from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.exits import exit_unless
from pqsim.cli.messages import say


@click.command()
@options.files
@options.dop
@options.settings
@options.machine
@options.output("FILE", "Write the scenario with the free changes.")
@options.simulating
def advise(
    files: tuple[str, ...],
    dop: str | None,
    settings: dict[str, str],
    machine: str | None,
    output: Path | None,
    **shared: Any,
) -> None:
    """Changes ranked by simulated gain.

    Tries what a DBA would, simulates each change, and gives the --set and the init.ora line or DDL of those that pay.
    Exits with 1 if a target is missed as things stand.

    \b
      pqsim advise smp-1996 -o improved.yaml
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.advice import advice_dict, advice_document, advice_rows
    from pqsim.report.output.folder import check_new, write_new
    from pqsim.spec.loading import dump
    from pqsim.studies.advice import search

    invocation = Invocation(**shared)
    scenario = load_one(files, dop, settings, machine)
    if output:
        check_new(output)
    with invocation.executor([scenario], is_search=True) as executor:
        advice = search.advise(scenario, executor)
    if output:
        write_new(output, dump(advice.improved.scenario))
    document = advice_document(scenario_name(files), advice)
    invocation.print(document, advice_dict(advice, document.answer), advice_rows(advice))
    if output:
        say(f"Wrote {output}, " + ("with the free changes together" if advice.steps else "with nothing changed"))
    exit_unless(advice.meets_targets)
