"""Made-up Oracle output, and ways to import and run it."""

from pathlib import Path

import pqsim
from pqsim.importers.files import import_files

GB = 2**30
FAULTS = Path(__file__).parents[1] / "faults" / "imports"


def table(columns, *rows):
    """A plan with bars. Each row is `operation|name|figure|...`, and the first is line 0."""
    return "".join(
        f"| {at} |{row}|\n" for at, row in zip(["Id", *range(99)], [f"Operation|Name|{columns}", *rows], strict=False)
    )


def report(columns, *rows, status="DONE (ALL ROWS)", duration="100s", stats=None, parallel=""):
    """A SQL Monitor report. `stats` are its totals, by their two lines of heading."""
    stats = {"Elapsed Time(s)": 100, "Cpu Time(s)": 50} | (stats or {})
    lines = [*zip(*(name.split() for name in stats), strict=True), stats.values()]
    totals = "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)
    head = f"SQL Monitoring Report\n Status : {status}\n Duration : {duration}\nGlobal Stats\n{totals}{parallel}\n"
    return f"{head}SQL Plan Monitoring Details\n{table(f'{columns}|Activity Detail', *(f'{row}|' for row in rows))}"


class Folder:
    """Each source is a text, or the name of a file of `FAULTS`."""

    def __init__(self, path):
        self.path, self._count = path, 0

    def saved(self, text, suffix=".txt"):
        self._count += 1
        (path := self.path / f"{self._count}{suffix}").write_text(text, encoding="utf-8")
        return path

    def imported(self, *sources):
        return import_files(*(self.saved(each) if "\n" in each else FAULTS / each for each in sources))

    def scenario(self, *imports, **overrides):
        """Each of `imports` is a source, or a tuple of those to import together."""
        texts = (self.imported(*([each] if isinstance(each, str) else each)).text for each in imports)
        files = [self.saved(text, ".yaml") for text in texts]
        return pqsim.load(
            FAULTS / "machine.yaml", *files, overrides={k.replace("__", "."): v for k, v in overrides.items()}
        )

    def execution(self, *sources, **overrides):
        [only] = pqsim.simulate(self.scenario(sources, **overrides)).executions
        assert only.status == "done"
        return only
