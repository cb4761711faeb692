"""The command that sets layouts or machines side by side."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import exit_unless

if TYPE_CHECKING:
    from pqsim.cli.invocation import Invocation
    from pqsim.studies.grid.experiment import Axis
    from pqsim.studies.grid.study import Study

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
@options.growth()
@options.by
@options.reporting
def compare(
    files: tuple[str, ...],
    base: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    settings: dict[str, str],
    machine: tuple[str, ...],
    growth: tuple[str, ...],
    by: str | None,
    **shared: Any,
) -> None:
    """Layouts or machines side by side: which wins, why, and which to buy.

    Each SCENARIO is a rival. Given only one, its rivals are its variants, the values of --vary, or else --base.
    With --machine, the files are merged, and the rivals are their own machine and each one named.
    With prices and targets, it recommends the cheapest that meets them. Exits with 1 if every rival misses a target.

    \b
      pqsim compare today.yaml --machine aws-r6i.16xlarge --machine new-server.yaml -o decision
      pqsim compare today.yaml proposal.yaml
      pqsim compare --base machine.yaml striped.yaml unstriped.yaml -o out
    """
    from pqsim.cli.inputs import read_axes
    from pqsim.cli.invocation import Invocation

    if growth and not machine:
        raise click.UsageError("--growth goes with --machine here; `pqsim forecast` grows one scenario.")
    invocation = Invocation(**shared)
    axes = read_axes(dop, vary, settings)
    if machine:
        study = _machines(invocation, (*base, *files), machine, axes, settings, growth, by)
    else:
        study = _scenarios(invocation, files, base, axes, settings, by)
    exit_unless(study.meets_targets)


def _scenarios(
    invocation: "Invocation",
    files: Sequence[str],
    base: Sequence[str],
    axes: Sequence["Axis"],
    settings: dict[str, str],
    by: str | None,
) -> "Study":
    from pqsim.cli.inputs import check_whole, load_rivals, scenario_name
    from pqsim.report.decision.page import recommendation_dict, recommending
    from pqsim.studies.grid.experiment import load_experiment
    from pqsim.studies.grid.points import lay_out

    if len(files) > 1 and not (base or settings):
        check_whole(files)
    first = load_experiment(*base, files[0], overrides=settings)
    if len(files) == 1 and (first.scenario.variants or first.axes or any(len(axis.values) > 1 for axis in axes)):
        title = first.design.title or f"Alternatives for {scenario_name(files)}"
        by = by or first.design.by
        rivals = {scenario_name(files): first.scenario}
        grid = lay_out(first.scenario, [*first.axes, *axes])
    else:
        rivals = load_rivals(files, base, settings)
        title = " against ".join(rivals)
        grid = lay_out(rivals, axes)
    return invocation.study(grid, by, partial(recommending, title), rivals, _CONTENDERS, recommendation_dict)


def _machines(
    invocation: "Invocation",
    files: Sequence[str],
    machines: Sequence[str],
    axes: Sequence["Axis"],
    settings: dict[str, str],
    growth: Sequence[str],
    by: str | None,
) -> "Study":
    from pqsim.cli.inputs import load_machines, scenario_name
    from pqsim.cli.messages import note_unused
    from pqsim.report.decision.page import comparison_dict, comparison_of_machines
    from pqsim.studies.decision.choice import compare_machines

    shortlist = load_machines(files, settings, machines)
    with invocation.executor(list(shortlist.scenarios.values())) as executor:
        study, decision = compare_machines(shortlist, axes, growth, executor, by)
    note_unused(study.grid.unused)
    document = comparison_of_machines(f"Choice of machine: {scenario_name(files)}", decision, study)
    whole = comparison_dict(decision, study, document.answer)
    invocation.report(document, {rival.name: rival.scenario for rival in decision.rivals}, whole, whole["points"])
    return study
