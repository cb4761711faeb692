"""The commands that simulate: run, sweep and compare."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pqsim.cli import options

if TYPE_CHECKING:
    from pqsim.studies.axes import Axis

TARGET_MISSED = 1
_CONTENDERS = 4  # the quickest rivals, whose ranges are worth the simulations


@click.command()
@options.files
@options.dop
@options.settings
@options.reporting
def run(files: tuple[str, ...], dop: str | None, settings: dict[str, str], **shared: Any) -> None:
    """One simulation, explained.

    Each SCENARIO is a YAML file or a bundled name; they are merged in order. Exits with 1 if a target is missed.
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.cli.messages import note_unused, say
    from pqsim.oracle.survey import survey
    from pqsim.report.data import to_json
    from pqsim.report.ranges import ranges_dict, with_ranges
    from pqsim.report.run import run_document
    from pqsim.report.timeline import timeline
    from pqsim.studies.calibration.ranges import estimate_ranges
    from pqsim.studies.experiment import load
    from pqsim.studies.measures import measures
    from pqsim.studies.ranking import Yardstick

    invocation = Invocation(**shared)
    scenario = load(*files, overrides=options.with_dop(settings, dop))
    note_unused(survey(scenario).unused)
    if scenario.variants:
        say("Note: this runs the scenario without its variants; `pqsim compare` runs each")
    with invocation.executor([scenario], "result.json", "timeline.json") as executor:
        (result,) = executor.run([scenario])
        ranges = estimate_ranges({"": (scenario, result)}, executor, Yardstick())
    document = with_ranges(run_document(scenario_name(files), scenario, result), ranges)
    whole = result.to_dict() | ranges_dict(ranges)
    invocation.write(
        document,
        {scenario_name(files): scenario},
        lambda: {"result.json": to_json(whole), "timeline.json": to_json(timeline(result))},
    )
    invocation.print(document, whole, [measures(result)])
    if not all(target.met for target in result.targets):
        raise SystemExit(TARGET_MISSED)


@click.command()
@options.files
@options.dops
@options.vary
@options.settings
@options.by
@options.reporting
def sweep(
    files: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    settings: dict[str, str],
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
    from pqsim.cli.invocation import Invocation
    from pqsim.report.sweep import sweep_document
    from pqsim.spec.errors import InputError
    from pqsim.studies.experiment import load_experiment
    from pqsim.studies.grid import lay_out

    experiment = load_experiment(*files, overrides=settings)
    grid = lay_out(experiment.scenario, [*experiment.axes, *read_axes(dop, vary, settings)])
    if not grid.axes:
        raise InputError("nothing to sweep; give --dop 1..16 or --vary KEY=A,B, or use `pqsim run`")
    tell = partial(sweep_document, experiment.design.title or f"Sweep of {scenario_name(files)}")
    scenarios = {scenario_name(files): experiment.scenario}
    if not Invocation(**shared).study(grid, by or experiment.design.by, tell, scenarios).meets_targets:
        raise SystemExit(TARGET_MISSED)


@click.command()
@options.files
@click.option("--base", metavar="FILE", multiple=True, help="What each SCENARIO is merged on top of. May be repeated.")
@options.dops
@options.vary
@options.settings
@options.by
@options.reporting
def compare(
    files: tuple[str, ...],
    base: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    settings: dict[str, str],
    by: str | None,
    **shared: Any,
) -> None:
    """Layouts or machines side by side: which wins, and why.

    Each SCENARIO is a rival. Given only one, its rivals are its variants, the values of --vary, or else --base.
    Exits with 1 if every rival misses a target.

    \b
      pqsim compare today.yaml proposal.yaml
      pqsim compare --base machine.yaml striped.yaml unstriped.yaml -o out
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.sweep import comparison_document
    from pqsim.spec.errors import InputError
    from pqsim.studies.experiment import load, load_experiment
    from pqsim.studies.grid import lay_out

    axes = read_axes(dop, vary, settings)
    first = load_experiment(*base, files[0], overrides=settings)
    if len(files) == 1 and (first.scenario.variants or first.axes or any(axis.values[1:] for axis in axes)):
        title, by = first.design.title or f"Alternatives for {scenario_name(files)}", by or first.design.by
        rivals = {scenario_name(files): first.scenario}
        grid = lay_out(first.scenario, [*first.axes, *axes])
    else:
        sources = [base] * bool(base and len(files) == 1) + [(*base, file) for file in files]
        if len(sources) == 1:
            raise InputError(f"{files[0]}: nothing to compare it with; name another file, add variants or give --vary")
        names = _distinct_names([source[-1] for source in sources])
        rivals = {name: load(*source, overrides=settings) for name, source in zip(names, sources, strict=True)}
        title, grid = " against ".join(names), lay_out(rivals, axes)
    tell = partial(comparison_document, title)
    if not Invocation(**shared).study(grid, by, tell, rivals, ranged=_CONTENDERS).meets_targets:
        raise SystemExit(TARGET_MISSED)


def read_axes(dop: str | None, vary: dict[str, str], settings: dict[str, str]) -> list["Axis"]:
    from pqsim.studies.axes import read_axis

    axes = [read_axis("dop", dop, "--dop")] if dop is not None else []
    axes += [read_axis(key, values, "--vary") for key, values in vary.items()]
    keys = [*settings, *(axis.key for axis in axes)]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise click.UsageError(f"{twice[0]!r} is given by more than one of --dop, --vary and --set")
    return axes


def scenario_name(files: Sequence[str]) -> str:
    return " + ".join(Path(file).name.removesuffix(".yaml").removesuffix(".yml") for file in files)


def _distinct_names(files: Sequence[str]) -> list[str]:
    """The files' bare names if those differ, or else their paths, numbered if need be."""
    for names in [scenario_name([file]) for file in files], list(files):
        if len(set(names)) == len(names):
            return names
    return [f"{file} ({number})" for number, file in enumerate(files, start=1)]
