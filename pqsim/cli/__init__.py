"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import io
import os
import shlex
import signal
import sys
from typing import Any

import click

from pqsim.cli import advice, calibration, capacity, compare, imports, scenarios, what_if
from pqsim.cli.messages import BAD_INPUT, INTERRUPTED, PIPE_CLOSED, say
from pqsim.cli.options import COMMAND_LINE
from pqsim.spec.errors import InputError


class _Main(click.Group):
    """Turns bad input, Ctrl-C and a closed pipe into at most one line and an exit status."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[COMMAND_LINE] = shlex.join(["pqsim", *args])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            say(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except OSError as error:
            sys.stdout = io.StringIO()  # if stdout is what failed, flushing it at exit would fail again
            if isinstance(error, BrokenPipeError):  # click would exit with 1, which here means a missed target
                ctx.exit(PIPE_CLOSED)
            say(": ".join(map(str, filter(None, ["Error", error.filename, error.strerror or error]))))
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that a new user needs them


def _version(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        from pqsim.studies.running.version import BUILD_VERSION

        click.echo(f"pqsim, version {version('pqsim')}, {'compiled' if BUILD_VERSION else 'interpreted'}")
        context.exit()


@click.group(
    cls=_Main,
    commands=[
        scenarios.init,
        imports.import_,
        scenarios.check,
        what_if.run,
        what_if.sweep,
        compare.compare,
        calibration.calibrate,
        advice.rules,
        advice.advise,
        capacity.headroom,
        capacity.forecast,
        capacity.size,
        what_if.bad_days,
        calibration.validate,
        scenarios.schema,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version", is_flag=True, expose_value=False, is_eager=True, callback=_version, help="Show the version and exit."
)
def main() -> None:
    """Simulates Oracle parallel query: how long it takes, what limits it, and what to change.

    \b
      pqsim init
      pqsim run scenario.yaml
      pqsim sweep scenario.yaml --dop 1..16 -o out

    Exit status: 0 done, 1 a target was missed, 2 bad input.

    \b
    For Tab completion:
      bash  eval "$(_PQSIM_COMPLETE=bash_source pqsim)"
      zsh   eval "$(_PQSIM_COMPLETE=zsh_source pqsim)"    # after compinit
      fish  _PQSIM_COMPLETE=fish_source pqsim | source
    """
    # The next three lines save a fifth of a short command's time.
    gc.set_threshold(200_000)  # or the collector would scan the imported modules over and over
    atexit.register(gc.freeze)  # skips the last collection, at exit
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them opens every installed package
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop then cleans up as Ctrl-C does
    # A stream that the caller closed is None, and what would go there is not wanted.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal lacks
