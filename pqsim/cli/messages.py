"""What a command gives back: results on stdout, notes and progress on stderr, and an exit status."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from pqsim.report.common.document import Document, printable
from pqsim.report.output.text_formats import result_json, to_csv
from pqsim.spec.display import format_seconds

_LOG_EVERY_S = 5

Progress = Callable[[int, int], None]

TARGET_MISSED = 1
BAD_INPUT = 2
INTERRUPTED = 130  # as a shell gives for SIGINT
PIPE_CLOSED = 141  # as a shell gives for SIGPIPE


def print_as(
    form: str, document: Document, whole: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], detail: bool = False
) -> None:
    """Prints a result to stdout: the document as tables, the whole as JSON, or the rows as CSV."""
    if form == "table":
        from pqsim.report.output.terminal import show

        show(document, detail)
    else:
        click.echo(result_json(whole) if form == "json" else to_csv(rows), nl=False)


def say(text: str) -> None:
    click.echo(printable(text), err=True)


def note_unused(unused: Mapping[str, str]) -> None:
    for key, reason in unused.items():
        say(f"Note: {key} is unused: {reason}")


@contextmanager
def progress() -> Iterator[Progress]:
    """A callback that moves a bar on a terminal, and writes a line now and then to a log."""
    if not sys.stderr.isatty():
        yield _cumulative(_logger())
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Simulating", total=None)
        yield _cumulative(lambda done, total: bar.update(task, completed=done, total=total if total > 1 else None))


def _cumulative(show: Progress) -> Progress:
    """A study may simulate in several batches, each counted from zero. This adds them into one count."""
    earlier = 0

    def add(done: int, total: int) -> None:
        nonlocal earlier
        show(earlier + done, earlier + total)
        if done == total:
            earlier += total

    return add


def _logger() -> Progress:
    started_s = time.monotonic()
    logged_s = started_s

    def log(done: int, total: int) -> None:
        nonlocal logged_s
        if time.monotonic() > logged_s + _LOG_EVERY_S:
            logged_s = time.monotonic()
            say(f"Simulated {done} of {total} in {format_seconds(logged_s - started_s)}")

    return log


def exit_unless(targets_met: bool) -> None:
    if not targets_met:
        raise SystemExit(TARGET_MISSED)
