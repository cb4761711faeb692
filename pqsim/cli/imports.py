"""The command that starts a scenario from a real database: import."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pqsim.cli import completion, options
from pqsim.cli.messages import print_as, say
from pqsim.spec import bundled

if TYPE_CHECKING:
    from pqsim.importers.files import Imported

_SAMPLE = bundled.ROOT / "configs" / "samples" / "sql-monitor.txt"
_SAMPLE_AWR = _SAMPLE.with_name("night-awr.html")


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, shell_complete=completion.paths)
@options.output("FILE", "Write it to this new file, not to stdout.")
@click.option("--script", is_flag=True, help="Give the SQL*Plus script that describes a database instead.")
@click.option("--sample", is_flag=True, help="Give a made-up SQL Monitor report to practise on instead.")
@click.option("--sample-awr", is_flag=True, help="Give a made-up AWR report of a night instead.")
@options.form
def import_(
    files: tuple[str, ...], output: Path | None, script: bool, sample: bool, sample_awr: bool, form: str
) -> None:
    """Make a scenario from what Oracle prints.

    Reads AWR and Statspack reports, execution plans, SQL Monitor reports, parameter files, show parameter,
    V$PQ_TQSTAT, CALIBRATE_IO, Orion's summary, fio's output and that of the script, and merges them. Lists what it had
    to assume, what pqsim does not model, and which of a run's figures do not come back.

    \b
      pqsim import --sample -o report.txt
      pqsim import report.txt -o query.yaml
      pqsim import --sample-awr -o night-awr.html
      pqsim import night-awr.html -o today.yaml
    """
    from pqsim.importers.collected import SCRIPT
    from pqsim.importers.files import import_files
    from pqsim.report.imports import import_dict, import_document, import_rows
    from pqsim.report.output.folder import write_new

    if [bool(files), script, sample, sample_awr].count(True) != 1:
        raise click.UsageError("Give one of: files to import, --script, --sample or --sample-awr.")
    output = None if str(output) == "-" else output
    name = shlex.quote(str(output))
    if script:
        text = SCRIPT.read_text(encoding="utf-8")
        next_step = f"@{name} in SQL*Plus"
    elif sample:
        text = _SAMPLE.read_text(encoding="utf-8")
        next_step = f"pqsim import {name} -o query.yaml"
    elif sample_awr:
        text = _SAMPLE_AWR.read_text(encoding="utf-8")
        next_step = f"pqsim import {name} -o today.yaml"
    else:
        imported = import_files(*files)
        text = imported.text
        next_step = _next_step(name, imported)
    if output:
        write_new(output, text)
    if files and (output or form != "table"):
        print_as(form, import_document(imported), import_dict(imported), import_rows(imported))
    elif not output:
        click.echo(text, nl=False)
        for advice in imported.advice if files else ():
            say(advice)
    if output:
        say(f"Wrote {output}. Next: {next_step}")


def _next_step(name: str, imported: "Imported") -> str:
    hardware = imported.scenario.get("hardware", {})
    has_plans = "statements" in imported.scenario
    if imported.intervals:
        return f"`pqsim run {name}` to check it against the report, then `pqsim compare {name} --machine ANOTHER`"
    if "storage" in hardware and has_plans:
        return f"pqsim run {name}"
    if "workload" in imported.scenario and not has_plans:
        return "import a plan or a SQL Monitor report in the same way, and run both files after a machine's"
    is_cluster = hardware.get("nodes", 1) > 1 or any(report.nodes > 1 for report in imported.reports)
    example = "rac-cluster" if is_cluster else "nvme-server"
    step = f"`pqsim init {example} -o machine.yaml`, edit that to match yours, then `pqsim run machine.yaml {name}`"
    return f"{step}. Before you predict from a measured run, fit to it: `pqsim calibrate`" if imported.reports else step
