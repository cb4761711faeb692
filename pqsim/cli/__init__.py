"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import shlex
import sys
from typing import Any

import click

from pqsim.cli import advice, calibration, capacity, failures, imports, rules, scenarios, simulations
from pqsim.cli.options import COMMAND_LINE

_BAD_INPUT, _INTERRUPTED = 2, 130


class _Main(click.Group):
    """Turns bad input and Ctrl-C into one line and an exit status."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[COMMAND_LINE] = shlex.join(["pqsim", *args])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from pqsim.cli.messages import say
        from pqsim.spec.errors import InputError

        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this
        except (InputError, OSError) as error:
            say(f"Error: {error}")
            ctx.exit(_BAD_INPUT)
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(_INTERRUPTED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order that a new user needs them


@click.group(
    cls=_Main,
    commands=[
        scenarios.init,
        imports.import_,
        scenarios.check,
        simulations.run,
        simulations.sweep,
        simulations.compare,
        calibration.calibrate,
        rules.rules,
        advice.advise,
        capacity.headroom,
        capacity.forecast,
        capacity.size,
        failures.bad_days,
        calibration.validate,
        scenarios.schema,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pqsim")
def main() -> None:
    """Simulates Oracle parallel query: how long it takes, what limits it, and what to change.

    \b
      pqsim init
      pqsim run scenario.yaml
      pqsim sweep scenario.yaml --dop 1..16 -o out

    Exit status: 0 done, 1 a target was missed, 2 bad input.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal lacks
