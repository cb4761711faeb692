"""Options that commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from pqsim.cli import completion

COMMAND_LINE = "pqsim.command_line"
"""The key, in a context's `meta`, of the command as it was typed."""

F = TypeVar("F", bound=Callable[..., Any])


def _pairs(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise click.BadParameter(f"{text!r} is not {option.metavar}")
        if key in pairs and option.name == "vary":
            raise click.BadParameter(f"{key!r} is varied twice; give all its values together")
        pairs.pop(key, None)  # settings apply in order, so one given again must take its later place
        pairs[key] = value
    return pairs


def _path(ctx: click.Context, option: click.Parameter, text: str | None) -> Path | None:
    if text == "":  # as an unset shell variable gives; Path would take it for the current folder
        raise click.BadParameter("the name is empty")
    return None if text is None else Path(text)


def _share(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None or ctx.resilient_parsing:  # Tab completion must neither wait for the import nor fail
        return None
    from pqsim.studies.running.precision import read_precision

    return read_precision(text, "--precision")


def output(metavar: str, help: str, default: str | None = None) -> Callable[[F], F]:
    return click.option(
        "-o", "--output", metavar=metavar, type=click.Path(), callback=_path, default=default, help=help
    )


files = click.argument("files", metavar="SCENARIO...", nargs=-1, required=True, shell_complete=completion.scenarios)
dop = click.option("--dop", metavar="N", help="The DOP of every statement: a number, default or auto.")
dops = click.option("--dop", metavar="DOPS", help="DOPs to try for every statement, such as 1,2,4 or 1..32.")
settings = click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_pairs,
    shell_complete=completion.keys,
    help="Change a dotted key, as in hardware.cpu.cores=16. May be repeated.",
)
_machine = partial(click.option, "--machine", metavar="NAME", shell_complete=completion.machines)
_MOVES = "A bundled machine or a file, in place of the scenario's hardware"
machine = _machine(help=f"{_MOVES}.")
machines = _machine(multiple=True, help=f"{_MOVES}. Repeated, or with * in a bundled name, it gives rivals.")
vary = click.option(
    "--vary",
    metavar="KEY=A,B",
    multiple=True,
    callback=_pairs,
    shell_complete=completion.keys,
    help="Values to try for a dotted key, such as 64k,1M or 2..8. May be repeated.",
)
growth = partial(
    click.option,
    "--growth",
    metavar="[WHAT=]RATE",
    multiple=True,
    help="Such as 3%/month for all the data, load=20%/year, or a table's or job's name and its rate. May be repeated.",
)
by = click.option("--by", metavar="JOB", help="Judge by this job's mean response, whatever the targets.")
form = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    help="What to print.",
)
detail = click.option("--detail", is_flag=True, help="Print every table of the report.")
_seed = click.option("--seed", metavar="N", type=click.IntRange(0), default=0, help="The same seed, the same numbers.")
_exact = click.option("--exact", is_flag=True, help="Simulate every disk request and message. Slower.")
precision = click.option(
    "--precision",
    metavar="SHARE",
    callback=_share,
    help="How narrow the intervals on the targets, or else on the times, should be, such as 2%.",
)
_jobs = click.option("--jobs", metavar="N", type=click.IntRange(1), help="Processes to use; by default one a core.")
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Simulate on the workers of this Dask scheduler.")
_store = click.option(
    "--store",
    metavar="DIR",
    type=click.Path(),
    callback=_path,
    help="Keep results here, to resume from; by default $PQSIM_STORE or your cache folder.",
)
_no_store = click.option("--no-store", is_flag=True, help="Neither use stored results nor keep any.")


def one_scenario(command: F) -> F:
    """The files of a scenario, and the options that change it."""
    return files(dop(settings(machine(command))))


def running(command: F) -> F:
    """Where simulations run and are kept, which changes no number."""
    return _jobs(_scheduler(_store(_no_store(command))))


def simulating(command: F) -> F:
    """The options of every command that simulates."""
    return form(detail(_seed(_exact(precision(running(command))))))


def reporting(command: F) -> F:
    """Those and a folder for the report, which are the fields of an `Invocation`."""
    return output("DIR", "Write a report, charts and data here.")(simulating(command))


def with_dop(settings: dict[str, str], dop: str | None) -> dict[str, str]:
    """`--dop` goes first, so that `--set` can make an exception for one statement."""
    if dop is not None and ("," in dop or ".." in dop):
        raise click.BadParameter("takes one value here; `pqsim sweep` tries several", param_hint="--dop")
    return settings if dop is None else {"dop": dop} | settings
