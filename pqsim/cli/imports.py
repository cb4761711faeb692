"""The command that starts a scenario from a real database: import."""

import shlex
from collections.abc import Container
from pathlib import Path

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import print_as, say


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, shell_complete=completion.paths)
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="Write it to this new file, not to stdout."
)
@click.option("--script", is_flag=True, help="Give the SQL*Plus script that describes a database instead.")
@options.form
def import_(files: tuple[str, ...], output: Path | None, script: bool, form: str) -> None:
    """Make a scenario from what Oracle prints.

    Reads execution plans, SQL Monitor reports, parameter files, show parameter, V$PQ_TQSTAT, CALIBRATE_IO, fio's JSON
    and the output of the script, and merges them. Lists what it had to assume and what pqsim does not model.
    """
    from pqsim.importers.collected import SCRIPT
    from pqsim.importers.files import import_files
    from pqsim.report.folder import write_new
    from pqsim.report.imports import import_dict, import_document, import_rows

    if script == bool(files):
        raise click.UsageError("Give either files to import or --script.")
    imported = import_files(*files) if files else None
    text = imported.text if imported else SCRIPT.read_text(encoding="utf-8")
    if output:
        write_new(output, text)
    if imported and (output or form != "table"):
        print_as(form, import_document(imported), import_dict(imported), import_rows(imported))
    elif not output:
        click.echo(text, nl=False)
    if output:
        say(f"Wrote {output}. Next: {_next_step(shlex.quote(str(output)), imported.scenario if imported else None)}")


def _next_step(name: str, scenario: Container[str] | None) -> str:
    if scenario is None:
        return f"@{name} in SQL*Plus"
    if "hardware" in scenario and "statements" in scenario:
        return f"pqsim run {name}"
    return f"`pqsim init -o machine.yaml`, edit that to match your machine, then `pqsim run machine.yaml {name}`"
