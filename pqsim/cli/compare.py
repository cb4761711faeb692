"""The command that sets layouts or machines side by side."""

from functools import partial
from typing import Any

import click

from pqsim.cli import completion, options
from pqsim.cli.exits import exit_unless

_CONTENDERS = 4  # the quickest rivals, whose ranges are worth the simulations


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
