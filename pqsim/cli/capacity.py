"""The commands that plan capacity: headroom, forecast and size."""

from functools import partial
from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.messages import exit_unless

_months = partial(click.option, "--months", metavar="N", type=click.IntRange(1, 600))


@click.command()
@options.files
@click.option("--of", metavar="WHAT", multiple=True, help="A job, `load` for all jobs, or `data`. May be repeated.")
@options.dop
@options.settings
@options.machine
@options.reporting
def headroom(
    files: tuple[str, ...],
    of: tuple[str, ...],
    dop: str | None,
    settings: dict[str, str],
    machine: str | None,
    **shared: Any,
) -> None:
    """How many more sessions, arrivals or bytes fit.

    Raises each job's load, and then the data, until a target is missed. Exits with 1 if one is missed today.
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.headroom import headroom_dict, headroom_document, headroom_rows
    from pqsim.studies.capacity.headroom import dimensions, headroom

    invocation = Invocation(**shared)
    name = scenario_name(files)
    scenario = load_one(files, dop, settings, machine)
    with invocation.executor([scenario], is_search=True) as executor:
        rooms = headroom(scenario, dimensions(scenario, of), executor)
    document = headroom_document(f"Headroom of {name}", rooms)
    invocation.report(document, {name: scenario}, headroom_dict(rooms, document.answer), headroom_rows(rooms))
    exit_unless(rooms[0].trials[rooms[0].dimension.today].met)


@click.command()
@options.files
@options.growth(required=True)
@_months(default=60, show_default=True, help="The horizon.")
@options.dop
@options.settings
@options.machine
@options.reporting
def forecast(
    files: tuple[str, ...],
    growth: tuple[str, ...],
    months: int,
    dop: str | None,
    settings: dict[str, str],
    machine: str | None,
    **shared: Any,
) -> None:
    """When growth first breaks a target, and what buys time.

    Exits with 1 if a target is missed today.

    \b
      pqsim forecast scenario.yaml --growth 3%/month -o out
    """
    from pqsim.cli.inputs import load_one, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.forecast import forecast_dict, forecast_document, forecast_rows
    from pqsim.studies.capacity.forecasting import forecast
    from pqsim.studies.capacity.growth import read_growth

    invocation = Invocation(**shared)
    name = scenario_name(files)
    scenario = load_one(files, dop, settings, machine)
    with invocation.executor([scenario], is_search=True) as executor:
        found = forecast(scenario, read_growth(scenario, growth), months, executor)
    document = forecast_document(f"Forecast for {name}", found)
    invocation.report(document, {name: scenario}, forecast_dict(found, document.answer), forecast_rows(found))
    exit_unless(found.months[0].met)


@click.command()
@options.files
@options.dops
@options.vary
@options.growth()
@_months(help="Size for the data and load after so many months of --growth.")
@click.option("--bad-days", is_flag=True, help="The targets must also hold with any one disk, controller or node down.")
@options.settings
@options.machines
@options.reporting
def size(
    files: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    growth: tuple[str, ...],
    months: int | None,
    bad_days: bool,
    settings: dict[str, str],
    machine: tuple[str, ...],
    **shared: Any,
) -> None:
    """The cheapest configuration that meets the targets.

    Chooses among every combination of --dop, each --vary and the scenario's variants, on each --machine.
    With no target, it is to be no slower than today. Exits with 1 if none will do.

    \b
      pqsim size scenario.yaml --vary hardware.cpu.cores=4,8,12,16,24,32 --dop 8,16,32,64 -o out
      pqsim size scenario.yaml --growth 3%/month --months 12 --vary hardware.cpu.cores=8,12,16
      pqsim size today.yaml --machine 'aws-*' --growth 2%/month --months 36
    """
    from pqsim.cli.inputs import load_machines, read_axes, scenario_name
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.size import size_dict, size_document, size_rows
    from pqsim.report.decision.page import decision_dict, sizing_of_machines
    from pqsim.spec.machines import machine_names
    from pqsim.studies.decision.choice import size_machines, size_one
    from pqsim.studies.decision.shortlist import Shortlist
    from pqsim.studies.grid.experiment import load_experiment

    if bool(growth) != bool(months):
        raise click.UsageError("Give --growth and --months together, as in --growth 3%/month --months 12.")
    invocation = Invocation(**shared)
    name = scenario_name(files)
    shortlist = load_machines(files, settings, machine) if machine else None
    first = machine_names(machine[0])[0] if machine else None
    experiment = load_experiment(*files, overrides=settings, machine=first)
    axes = [*experiment.axes, *read_axes(dop, vary, settings)]
    title = experiment.design.title or f"Sizing {name}"
    with invocation.executor([experiment.scenario], is_search=True) as executor:
        if shortlist and (len(shortlist.machines) > 1 or not (axes or experiment.scenario.variants)):
            sizing, decision = size_machines(shortlist, axes, growth, months or 0, executor, bad_days)
            document = sizing_of_machines(title, decision, growth, months)
            fields = decision_dict(decision)
            shown = (decision.choice or decision.rivals[0]).scenario
        else:
            alone = Shortlist(shortlist.current if shortlist else experiment.scenario, {name: experiment.scenario})
            sizing, targets_are_todays = size_one(alone, axes, growth, months or 0, executor, bad_days)
            document = size_document(title, sizing, growth, months, targets_are_todays)
            fields = {}
            shown = experiment.scenario
    invocation.report(document, {name: shown}, size_dict(sizing, document.answer) | fields, size_rows(sizing))
    exit_unless(sizing.best is not None)
