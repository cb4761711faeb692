"""The command that tries every combination of some settings."""

from functools import partial
from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.exits import exit_unless
from pqsim.spec.errors import InputError


@click.command()
@options.files
@options.dops
@options.vary
@options.settings
@options.machine
@options.by
@options.reporting
def sweep(
    files: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    settings: dict[str, str],
    machine: str | None,
    by: str | None,
    **shared: Any,
) -> None:
    """Every combination of some DOPs and settings.

    Tries --dop, each --vary, the scenario's variants, and what an experiment file lists under `sweep`.
    Exits with 1 if every point misses a target.

    \b
      pqsim sweep smp-1996 --dop 1..16 --vary database.tablespaces.users.striping=none,oracle,os -o out
      pqsim sweep stripe-size
    """
    from pqsim.studies.running.workers import start_workers

    if shared["output"] and not shared["scheduler"]:  # they will draw, even if every result is in the store
        start_workers(shared["jobs"])

    from pqsim.cli.inputs import read_axes, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.grid.sweep import sweep_document
    from pqsim.studies.grid.experiment import load_experiment
    from pqsim.studies.grid.points import lay_out

    experiment = load_experiment(*files, overrides=settings, machine=machine)
    grid = lay_out(experiment.scenario, [*experiment.axes, *read_axes(dop, vary, settings)])
    if not grid.axes:
        raise InputError("nothing to sweep; give --dop 1..16 or --vary KEY=A,B, or use `pqsim run`")
    tell = partial(sweep_document, experiment.design.title or f"Sweep of {scenario_name(files)}")
    scenarios = {scenario_name(files): experiment.scenario}
    exit_unless(Invocation(**shared).study(grid, by or experiment.design.by, tell, scenarios).meets_targets)
