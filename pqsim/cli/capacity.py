"""The commands that plan capacity: headroom, forecast and size."""

from typing import Any

import click

from pqsim.cli import options
from pqsim.cli.simulations import TARGET_MISSED, read_axes, scenario_name

_DATA_FILES = ("result.json", "results.csv")


@click.command()
@options.files
@click.option("--of", metavar="WHAT", multiple=True, help="A job, `load` for all jobs, or `data`. May be repeated.")
@options.dop
@options.settings
@options.reporting
def headroom(
    files: tuple[str, ...], of: tuple[str, ...], dop: str | None, settings: dict[str, str], **shared: Any
) -> None:
    """How many more sessions, arrivals or bytes fit.

    Raises each job's load, and then the data, until a target is missed. Exits with 1 if one is missed today.
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.headroom import headroom_dict, headroom_document, headroom_rows
    from pqsim.studies.capacity.headroom import dimensions, headroom
    from pqsim.studies.experiment import load

    invocation, scenario = Invocation(**shared), load(*files, overrides=options.with_dop(settings, dop))
    with invocation.executor([], *_DATA_FILES) as executor:
        rooms = headroom(scenario, dimensions(scenario, of), executor)
    document = headroom_document(f"Headroom of {scenario_name(files)}", rooms)
    invocation.report(
        document, {scenario_name(files): scenario}, headroom_dict(rooms, document.answer), headroom_rows(rooms)
    )
    if not rooms[0].trials[rooms[0].dimension.today].met:
        raise SystemExit(TARGET_MISSED)


@click.command()
@options.files
@click.option(
    "--growth",
    metavar="[WHAT=]RATE",
    multiple=True,
    required=True,
    help="Such as 3%/month for all the data, load=20%/year, or a table's or job's name and its rate. May be repeated.",
)
@click.option("--months", metavar="N", type=click.IntRange(1, 600), default=60, show_default=True, help="The horizon.")
@options.dop
@options.settings
@options.reporting
def forecast(
    files: tuple[str, ...],
    growth: tuple[str, ...],
    months: int,
    dop: str | None,
    settings: dict[str, str],
    **shared: Any,
) -> None:
    """When growth first breaks a target, and what buys time.

    Exits with 1 if a target is missed today.

    \b
      pqsim forecast scenario.yaml --growth 3%/month -o out
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.forecast import forecast_dict, forecast_document, forecast_rows
    from pqsim.studies.capacity.forecasting import forecast, read_growth
    from pqsim.studies.experiment import load

    invocation, scenario = Invocation(**shared), load(*files, overrides=options.with_dop(settings, dop))
    with invocation.executor([], *_DATA_FILES) as executor:
        found = forecast(scenario, read_growth(scenario, growth), months, executor)
    document = forecast_document(f"Forecast for {scenario_name(files)}", found)
    invocation.report(
        document, {scenario_name(files): scenario}, forecast_dict(found, document.answer), forecast_rows(found)
    )
    if not found.months[0].met:
        raise SystemExit(TARGET_MISSED)


@click.command()
@options.files
@options.dops
@options.vary
@click.option("--bad-days", is_flag=True, help="The targets must also hold with any one disk, controller or node down.")
@options.settings
@options.reporting
def size(
    files: tuple[str, ...],
    dop: str | None,
    vary: dict[str, str],
    bad_days: bool,
    settings: dict[str, str],
    **shared: Any,
) -> None:
    """The cheapest configuration that meets the targets.

    Chooses among every combination of --dop, each --vary and the scenario's variants. Exits with 1 if none will do.

    \b
      pqsim size scenario.yaml --vary hardware.cpu.cores=4,8,12,16,24,32 --dop 8,16,32,64 -o out
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.capacity.size import size_dict, size_document, size_rows
    from pqsim.studies.capacity.sizing import list_options, size
    from pqsim.studies.experiment import load_experiment

    invocation, experiment = Invocation(**shared), load_experiment(*files, overrides=settings)
    choices = list_options(experiment.scenario, [*experiment.axes, *read_axes(dop, vary, settings)])
    with invocation.executor([], *_DATA_FILES) as executor:
        sizing = size(choices, executor, bad_days)
    document = size_document(experiment.design.title or f"Sizing {scenario_name(files)}", sizing)
    scenarios = {scenario_name(files): experiment.scenario}
    invocation.report(document, scenarios, size_dict(sizing, document.answer), size_rows(sizing))
    if sizing.best is None:
        raise SystemExit(TARGET_MISSED)
