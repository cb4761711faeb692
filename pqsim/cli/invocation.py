"""The steps that every simulating command takes around its own work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from pqsim.cli.messages import note_unused, print_as, progress, say
from pqsim.cli.options import COMMAND_LINE
from pqsim.report.common.document import Document
from pqsim.report.common.provenance import reproducible
from pqsim.report.common.words import counted, listed
from pqsim.report.grid.sweep import study_report
from pqsim.report.output.folder import check_folder, write_folder
from pqsim.report.output.text_formats import result_json, to_csv
from pqsim.spec.display import format_seconds
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.points import Grid
from pqsim.studies.grid.study import Study, run_study
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.store import Store

_PAGE = "report.html"
_ROWS = "results.csv"
_WHOLE = "result.json"
_WORTH_A_WARNING_S = 10
_SIMULATIONS_IN_A_SEARCH = 20  # a guess, which decides only whether to warn


@dataclass(frozen=True)
class Invocation:
    """The shared options, as given. Not every command has those with a default."""

    jobs: int | None
    scheduler: str | None
    store: Path | None
    no_store: bool
    seed: int = 0
    exact: bool = False
    precision: float | None = None
    form: str = "table"
    detail: bool = False
    output: Path | None = None

    @contextmanager
    def executor(self, scenarios: Sequence[Scenario], is_search: bool = False) -> Iterator[Executor]:
        """An executor that shows its progress, once it is known that the results can be written.

        `scenarios` are those to be simulated or, for a search, the one that it starts from.
        """
        if self.output:
            check_folder(self.output, [_PAGE, _ROWS, _WHOLE])
        store = self._store()
        executor = Executor(
            self.seed, self.exact, self.jobs, store=store, scheduler=self.scheduler, precision=self.precision
        )
        expected_s = replace(executor, store=None if is_search else store).expected_s(scenarios)
        if expected_s * (_SIMULATIONS_IN_A_SEARCH if is_search else 1) > _WORTH_A_WARNING_S:
            each = " for each simulation, and this may need dozens" if is_search else ""
            roughly = format_seconds(float(f"{expected_s:.1g}"))
            say(f"Note: --exact will take roughly {roughly} of one core's time{each}")
        with progress() as callback:
            yield replace(executor, progress=callback)
        if store and store.reused:
            say(f"Note: took {counted(store.reused, 'result')} from {store.folder}")

    def _store(self) -> Store | None:
        if self.no_store:
            return None
        return Store(self.store) if self.store else Store.default(lambda text: say(f"Note: {text}"))

    def study(
        self,
        grid: Grid,
        by: str | None,
        make_document: Callable[[Study], Document],
        scenarios: Mapping[str, Scenario],
        ranged: int = 1,
        more_fields: Callable[[Study], Mapping[str, Any]] = lambda study: {},
    ) -> Study:
        """Simulates a grid and reports on it. `scenarios` are those that it was laid out from, by name.

        If they were calibrated, the `ranged` best choices get a range. `more_fields` adds to the JSON.
        """
        note_unused(grid.unused)
        with self.executor(grid.scenarios) as executor:
            study = run_study(grid, executor, by, ranged)
        document, whole = study_report(study, make_document(study))
        whole |= more_fields(study)
        self.report(document, scenarios, whole, whole["points"])
        return study

    def report(
        self,
        document: Document,
        scenarios: Mapping[str, Scenario],
        whole: Mapping[str, Any],
        rows: Sequence[Mapping[str, Any]],
        more_files: Callable[[], Mapping[str, str]] = dict,
        page: Document | None = None,
    ) -> None:
        """Prints one form of an answer, and with -o writes them all.

        `whole` is the JSON and `rows` the CSV. `page` replaces `document` in the HTML, where that is to show more.
        """
        notes = []
        if self.output:  # first, so that a closed pipe loses nothing
            command = click.get_current_context().meta[COMMAND_LINE]
            page = reproducible(page or document, command, self.seed, self.exact, scenarios)
            data = {_ROWS: to_csv(rows), _WHOLE: result_json(whole), **more_files()}
            jobs = self.jobs if len(rows) > 1 else 1  # one run has started no workers, and its charts need none
            notes = _write(self.output, page, data, jobs)
        self.print(document, whole, rows)
        for note in notes:
            say(note)

    def print(self, document: Document, whole: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> None:
        print_as(self.form, document, whole, rows, self.detail)


def _write(folder: Path, page: Document, data: Mapping[str, str], jobs: int | None) -> list[str]:
    """Writes the page, its charts and the data files, and gives what is to be said of them."""
    from pqsim.report.output.html_page import page_files

    names = write_folder(folder, page_files(page, jobs) | {name: text.encode() for name, text in data.items()})
    beside = [names[name] for name in data]
    if page.charts:
        beside.append(counted(len(page.charts), "chart"))
    return [
        *(f"Note: {folder / name} is not pqsim's; wrote {new} instead" for name, new in names.items() if new != name),
        f"Wrote {folder / names[_PAGE]} and, beside it, {listed(beside)}",
    ]
