"""The commands that simulate a scenario and its variations: run, sweep and bad-days."""

from functools import partial
from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.messages import exit_unless
from pqsim.spec.errors import InputError


@click.command()
@options.one_scenario
@options.reporting
def run(files: tuple[str, ...], dop: str | None, settings: dict[str, str], machine: str | None, **shared: Any) -> None:
    """One simulation, explained.

    Each SCENARIO is a YAML file or a bundled name; they are merged in order. Exits with 1 if a target is missed.
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.common.uncertainty import ranges_dict
    from pqsim.report.output.text_formats import to_json
    from pqsim.report.run.chrome_trace import timeline
    from pqsim.report.run.summary import import_notes, run_document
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
    make_document = partial(sweep_document, experiment.design.title or f"Sweep of {scenario_name(files)}")
    scenarios = {scenario_name(files): experiment.scenario}
    study = Invocation(**shared).study(grid, by or experiment.design.by, make_document, scenarios)
    exit_unless(study.meets_targets)


@click.command("bad-days")
@options.one_scenario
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

    name = scenario_name(files)
    scenario = load_alone(files, options.with_dop(settings, dop), machine)
    grid = lay_out({"normal day": scenario, **bad_days(scenario)}, [])
    study = Invocation(**shared).study(grid, by, partial(bad_days_document, f"Bad days for {name}"), {name: scenario})
    exit_unless(all(target.met for outcome in study.outcomes for target in outcome.result.targets))
