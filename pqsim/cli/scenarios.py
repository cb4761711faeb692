"""The commands that help to write a scenario: init, check and schema."""

import shlex
from pathlib import Path

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import print_as, say
from pqsim.report.output.text_formats import to_json
from pqsim.spec import bundled
from pqsim.spec.errors import InputError, unknown


@click.command()
@click.argument("name", default="nvme-server", shell_complete=completion.examples)
@options.output("FILE", "The new file; by default scenario.yaml.", default="scenario.yaml")
@click.option("--list", "listing", is_flag=True, help="List the bundled examples, machines and parts instead.")
def init(name: str, output: Path, listing: bool) -> None:
    """Start from a bundled example.

    Copies NAME, by default nvme-server, to a new file.
    """
    from pqsim.report.examples import examples_document
    from pqsim.report.output.folder import write_new
    from pqsim.report.output.terminal import show

    if listing:
        show(examples_document())
        return
    path = bundled.named(name)
    if path is None:
        raise InputError(unknown("example", name, [*bundled.names(), *bundled.vendor_machines()]))
    machine = bundled.vendor_text(path)
    write_new(output, machine or path.read_text(encoding="utf-8"))
    is_experiment = path in bundled.files("experiments").values()
    command = "compare SCENARIO --machine" if machine else "sweep" if is_experiment else "run"
    say(f"Wrote {output}. Edit it, then try: pqsim {command} {shlex.quote(str(output))}")


@click.command()
@options.one_scenario
@options.form
@options.detail
def check(
    files: tuple[str, ...], dop: str | None, settings: dict[str, str], machine: str | None, form: str, detail: bool
) -> None:
    """Validate, and show each value and where it came from.

    Also lists settings that have no effect, and which tablespaces lie on which disks. Simulates nothing.
    """
    from pqsim.oracle.review.survey import survey
    from pqsim.report.check import check_dict, check_document, values
    from pqsim.studies.grid.experiment import load_experiment

    experiment = load_experiment(*files, overrides=options.with_dop(settings, dop), machine=machine)
    scenario = experiment.scenario
    findings = survey(scenario)
    if scenario.variants or experiment.axes:
        from pqsim.studies.grid.points import lay_out

        lay_out(scenario, experiment.axes)  # each of those points must be valid too
    resolved = values(scenario, findings)
    whole = check_dict(findings, resolved)
    print_as(form, check_document(" + ".join(files), scenario, findings, resolved), whole, whole["values"], detail)


@click.command()
def schema() -> None:
    """Print a scenario's JSON Schema, for editors."""
    from pqsim.spec.schema import json_schema

    click.echo(to_json(json_schema()), nl=False)
