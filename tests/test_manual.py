"""Follows the README, the tutorial and the guides as a reader would, in an empty folder.

A `yaml` block that starts with a file's name is saved, `sh` and `python` blocks are run, and a `text` block is how the
last command's output begins.
"""

import math
import re
from pathlib import Path

import pytest

from pqsim.spec import limits
from tests.cli.running import pqsim

ROOT = Path(__file__).resolve().parent.parent
PAGES = ["README.md", "docs/tutorial.md", "docs/python.md", *(f"docs/{p.name}" for p in ROOT.glob("docs/guide-*.md"))]
NUMBER = re.compile(r"(\d+(?:[.,]\d+)*)(?: ± [\d.]+)?")


def run_commands(block):
    """Gives what the last printed. Installing and testing are not pqsim's commands."""
    printed = ""
    for line in block.replace("\\\n", "").splitlines():
        command, _, comment = line.partition("#")
        if command.startswith("pqsim "):
            status = 1 if "exits with 1" in comment else 0
            printed = pqsim(command.removeprefix("pqsim "), status).stdout
    return printed


def assert_begins_so(printed, quoted):
    """The same words, and numbers within 10%, so that only a change that a reader would notice outdates a page."""
    printed, quoted = " ".join(printed.split()), " ".join(quoted.split())
    assert NUMBER.sub("N", printed).startswith(NUMBER.sub("N", quoted)), printed
    actual, expected = ([float(n.replace(",", "")) for n in NUMBER.findall(text)] for text in (printed, quoted))
    assert actual[: len(expected)] == pytest.approx(expected, rel=0.1), printed


@pytest.mark.parametrize("page", sorted(PAGES))
def test_a_page_works_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # the other cores are running other tests
    printed, names = "", {}
    blocks = re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))
    assert any(language in ("sh", "python") for language, _ in blocks)
    for language, block in blocks:
        if language == "yaml":
            Path(re.match(r"# (\S+\.yaml)\n", block)[1]).write_text(block, encoding="utf-8")
        elif language == "sh":
            printed = run_commands(block)
        elif language == "text":
            assert_begins_so(printed, block)
        elif language == "python":
            exec(block, names)


def test_the_readme_quotes_the_validation_page():
    readme = " ".join((ROOT / "README.md").read_text(encoding="utf-8").split())
    page = (ROOT / "docs/validation.md").read_text(encoding="utf-8")
    error, held = re.search(
        r"on real machines alone, the median error is (\d+%) and the ranges hold (\d+%)", page
    ).groups()
    assert f"the median error is {error}, and the 90% ranges hold {held}" in readme
    rows = [line.split("|") for line in page.splitlines() if re.match(r"\| `(rac|autonomous|exadata-v2)`", line)]
    errors = [int(row[5].strip(" %")) for row in rows]
    assert f"their errors are {min(errors)}% to {max(errors)}%" in readme


def test_the_manual_gives_each_limit():
    page = (ROOT / "docs/scenario.md").read_text(encoding="utf-8")
    section = page.partition("## Limits")[2].partition("<!--")[0]
    for name in filter(str.isupper, vars(limits)):
        most = getattr(limits, name)
        spellings = f"{most:,}", f"{most / 2**20:g} MiB", f"10^{math.log10(most):g}"
        assert any(f"| {spelling} |" in section for spelling in spellings), name


def test_the_readme_links_every_page():
    linked = re.findall(r"\((docs/[\w-]+\.md)\)", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert set(linked) == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
