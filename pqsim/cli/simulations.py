"""The commands that simulate: run, sweep and compare."""

from functools import partial
from typing import Any

import click

from pqsim.cli import completion, options
from pqsim.cli.exits import exit_unless
from pqsim.spec.errors import InputError

_CONTENDERS = 4  # the quickest rivals, whose ranges are worth the simulations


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
    from pqsim.report.common.ranges import ranges_dict, with_ranges
    from pqsim.report.output.data import to_json
    from pqsim.report.run.context import import_notes
    from pqsim.report.run.summary import run_document
    from pqsim.report.run.timeline import timeline
    from pqsim.studies.calibration.ranges import estimate_ranges
    from pqsim.studies.measures import measures
    from pqsim.studies.ranking import Objective

    invocation, name, scenario = Invocation(**shared), scenario_name(files), load_one(files, dop, settings, machine)
    with invocation.executor([scenario]) as executor:
        result = executor.settle(scenario, *executor.run([scenario]))
        ranges = estimate_ranges({"": (scenario, result)}, executor, Objective())
    notes = import_notes(scenario, result)
    invocation.report(
        with_ranges(run_document(name, scenario, result), ranges),
        {name: scenario},
        result.to_dict() | ({"import_notes": notes} if notes else {}) | ranges_dict(ranges),
        [measures(result)],
        lambda: {"timeline.json": to_json(timeline(result), indent=None)},
    )
    exit_unless(all(target.met for target in result.targets))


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


@click.command()
@options.files
@click.option(
    "--base",
    metavar="FILE",
    multiple=True,
    shell_complete=completion.scenarios,
    help="What each SCENARIO is merged on top of. May be repeated.",
)
@options.dops
@options.vary
@options.settings
@options.machines
@options.by
@options.reporting
def compare(
    files: tuple[str, ...],
    base: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    settings: dict[str, str],
    machine: tuple[str, ...],
    by: str | None,
    **shared: Any,
) -> None:
    """Layouts or machines side by side: which wins, and why.

    Each SCENARIO is a rival. Given only one, its rivals are its variants, the values of --vary, or else --base.
    With --machine, the files are merged, and the rivals are their own machine and each one named.
    Exits with 1 if every rival misses a target.

    \b
      pqsim compare today.yaml proposal.yaml
      pqsim compare --base machine.yaml striped.yaml unstriped.yaml -o out
    """
    from pqsim.cli.inputs import check_whole, load_machines, load_rivals, machines_meant, read_axes, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.grid.sweep import comparison_document
    from pqsim.studies.grid.experiment import load_experiment
    from pqsim.studies.grid.points import lay_out

    axes = read_axes(dop, vary, settings)
    if len(files) > 1 and not (base or settings or machine):
        check_whole(files)
    first = None if machine else load_experiment(*base, files[0], overrides=settings)
    if (
        first
        and len(files) == 1
        and (first.scenario.variants or first.axes or any(len(axis.values) > 1 for axis in axes))
    ):
        title, by = first.design.title or f"Alternatives for {scenario_name(files)}", by or first.design.by
        rivals = {scenario_name(files): first.scenario}
        grid = lay_out(first.scenario, [*first.axes, *axes])
    else:
        machines = machines_meant(machine)
        rivals = load_machines((*base, *files), settings, machines) if machines else load_rivals(files, base, settings)
        title, grid = " against ".join(rivals), lay_out(rivals, axes)
    tell = partial(comparison_document, title)
    exit_unless(Invocation(**shared).study(grid, by, tell, rivals, ranged=_CONTENDERS).meets_targets)
