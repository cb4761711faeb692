"""The commands that meet real measurements: calibrate and validate."""

import shlex
from pathlib import Path
from typing import Any

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import say


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, shell_complete=completion.paths)
@options.output("SCENARIO", "Write the fitted scenario here.")
@options.settings
@options.simulating
def calibrate(files: tuple[str, ...], output: Path | None, settings: dict[str, str], **shared: Any) -> None:
    """Fit a scenario to measured runs.

    Each FILE is part of the scenario, a SQL Monitor report, or a CSV with a row for each run: `dop` or dotted keys,
    `elapsed_s`, and `cpu_s` if you have it. Results from the fitted scenario have a narrower range.

    \b
      pqsim calibrate scenario.yaml runs.csv -o fitted.yaml
      pqsim calibrate machine.yaml dop8.xml dop16.xml -o fitted.yaml
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.calibration import calibration_dict, calibration_document, calibration_rows, scenario_text
    from pqsim.report.output.folder import check_new, write_new
    from pqsim.studies.calibration.calibrate import calibrate
    from pqsim.studies.calibration.evidence import gather

    invocation = Invocation(**shared)
    if output:
        check_new(output)
    scenario, evidence = gather(files, settings)
    for note in evidence.notes:
        say(f"Note: {note}")
    with invocation.executor([]) as executor:
        fit = calibrate(scenario, evidence.runs, executor, evidence.measured)
    if output:
        write_new(output, scenario_text(fit))
    invocation.print(calibration_document(fit), calibration_dict(fit), calibration_rows(fit))
    if output:
        say(f"Wrote {output}. Try: pqsim run {shlex.quote(str(output))}")
    else:
        say("Note: -o would keep the fitted scenario")


@click.command()
@click.argument("names", metavar="[CASE...]", nargs=-1)
@options.precision
@options.running
def validate(names: tuple[str, ...], **shared: Any) -> None:
    """Predict published measurements, and print the errors.

    With no CASE it prints the validation page, as Markdown. Cases that are named, perhaps with *, are shown in detail.
    """
    from pqsim.cli.invocation import Invocation
    from pqsim.report.validation import cases_in_detail, validation_page
    from pqsim.studies.validation import load_cases, try_cases

    cases = load_cases(names)
    with Invocation(**shared).executor([]) as executor:
        trials = try_cases(cases, executor)
    click.echo(cases_in_detail(trials) if names else validation_page(trials), nl=False)
