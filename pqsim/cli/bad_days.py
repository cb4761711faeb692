"""The command that breaks one part at a time."""

from functools import partial
from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.exits import exit_unless


@click.command("bad-days")
@options.files
@options.dop
@options.settings
@options.machine
@options.by
@options.reporting
def bad_days(
    files: tuple[str, ...],
    dop: str | None,
    settings: dict[str, str],
    machine: str | None,
    by: str | None,
    **shared: Any,
) -> None:
    """Each single failure beside a normal day.

    Tries a failed disk with its rebuild, a slow disk, a lost controller and a lost node. Exits with 1 if a target is
    missed on any day.
    """
    from pqsim.cli.inputs import load_alone, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.grid.bad_days import bad_days_document
    from pqsim.studies.bad_days import bad_days
    from pqsim.studies.grid.points import lay_out

    name, scenario = scenario_name(files), load_alone(files, options.with_dop(settings, dop), machine)
    grid = lay_out({"normal day": scenario, **bad_days(scenario)}, [])
    study = Invocation(**shared).study(grid, by, partial(bad_days_document, f"Bad days for {name}"), {name: scenario})
    exit_unless(all(target.met for outcome in study.outcomes for target in outcome.result.targets))
