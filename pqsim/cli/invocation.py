"""The steps that every simulating command takes around its own work."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from pqsim.cli.messages import note_unused, print_as, progress, say
from pqsim.cli.options import COMMAND_LINE
from pqsim.report.data import to_csv, to_json
from pqsim.report.document import Document
from pqsim.report.folder import check_folder, write_folder
from pqsim.report.provenance import reproducible
from pqsim.report.ranges import ranges_dict, with_ranges
from pqsim.report.telling import Telling
from pqsim.report.words import counted, listed
from pqsim.spec.display import format_seconds
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.ranges import estimate_ranges
from pqsim.studies.executor import Executor
from pqsim.studies.grid import Grid
from pqsim.studies.store import Store
from pqsim.studies.study import Study, conduct

_WORTH_A_WARNING_S = 10


@dataclass(frozen=True)
class Invocation:
    """The shared options, as given."""

    seed: int
    exact: bool
    jobs: int | None
    output: Path | None
    form: str
    detail: bool
    scheduler: str | None = None
    store: Path | None = None
    no_store: bool = False

    @contextmanager
    def executor(self, scenarios: Sequence[Scenario], *file_names: str) -> Iterator[Executor]:
        """An executor that shows its progress, once it is known that the results can be written."""
        if self.output:
            check_folder(self.output, ["report.html", *file_names])
        store = self._store()
        if (expected_s := Executor(self.seed, self.exact, store=store).expected_s(scenarios)) > _WORTH_A_WARNING_S:
            say(f"Note: --exact will take roughly {format_seconds(float(f'{expected_s:.1g}'))} of one core's time")
        with progress() as callback:
            yield Executor(self.seed, self.exact, self.jobs, callback, store, self.scheduler)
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
        tell: Callable[[Study], Document],
        scenarios: Mapping[str, Scenario],
        ranged: int = 1,
    ) -> Study:
        """Simulates a grid and reports on it. `scenarios` are those that it was laid out from, by name.

        If they were calibrated, the `ranged` quickest points get a range.
        """
        note_unused(grid.unused)
        with self.executor(grid.scenarios, "results.csv") as executor:
            study = conduct(grid, executor, by)
            quickest = {Telling(study).name(o): (o.scenario, o.result) for o in study.ranked[:ranged]}
            ranges = estimate_ranges(quickest, executor, study.yardstick)
        document, rows = with_ranges(tell(study), ranges), study.rows()
        self.write(document, scenarios, lambda: {"results.csv": to_csv(rows)})
        self.print(document, Telling(study).to_dict(document.answer) | ranges_dict(ranges), rows)
        return study

    def report(
        self,
        document: Document,
        scenarios: Mapping[str, Scenario],
        whole: Mapping[str, Any],
        rows: Sequence[Mapping[str, Any]],
    ) -> None:
        """Prints one form of an answer, and with -o writes them all."""
        self.write(document, scenarios, lambda: {"result.json": to_json(whole), "results.csv": to_csv(rows)})
        self.print(document, whole, rows)

    def write(
        self, document: Document, scenarios: Mapping[str, Scenario], data: Callable[[], Mapping[str, str]]
    ) -> None:
        """With -o, writes the report, its charts, and the data files that `data` gives by name."""
        if self.output is None:
            return
        from pqsim.report.page import page_files

        command = click.get_current_context().meta[COMMAND_LINE]
        files = page_files(reproducible(document, command, self.seed, self.exact, scenarios))
        files |= {name: text.encode() for name, text in data().items()}
        write_folder(self.output, files)
        say(f"Wrote {self.output / 'report.html'} and, beside it, {listed(list(files)[1:], most=12)}")

    def print(self, document: Document, whole: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> None:
        print_as(self.form, document, whole, rows, self.detail)
