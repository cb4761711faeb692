"""The command that simulates one scenario."""

from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.exits import exit_unless


@click.command()
@options.files
@options.dop
@options.settings
@options.machine
@options.reporting
def run(files: tuple[str, ...], dop: str | None, settings: dict[str, str], machine: str | None, **shared: Any) -> None:
    """One simulation, explained.

    Each SCENARIO is a YAML file or a bundled name; they are merged in order. Exits with 1 if a target is missed.
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.common.ranges import ranges_dict
    from pqsim.report.output.data import to_json
    from pqsim.report.run.context import import_notes
    from pqsim.report.run.summary import run_document
    from pqsim.report.run.timeline import timeline
    from pqsim.studies.calibration.ranges import estimate_range
    from pqsim.studies.measures import measures

    invocation = Invocation(**shared)
    name = scenario_name(files)
    scenario = load_one(files, dop, settings, machine)
    with invocation.executor([scenario]) as executor:
        result = executor.settle(scenario, *executor.run([scenario]))
        found = estimate_range(scenario, result, executor)
    notes = import_notes(scenario, result)
    invocation.report(
        run_document(name, scenario, result, found),
        {name: scenario},
        result.to_dict() | ({"import_notes": notes} if notes else {}) | ranges_dict({"": found} if found else {}),
        [measures(result)],
        lambda: {"timeline.json": to_json(timeline(result), indent=None)},
    )
    exit_unless(all(target.met for target in result.targets))
