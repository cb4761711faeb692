import csv
import io
from pathlib import Path
from xml.etree import ElementTree

import pytest

from pqsim import InputError
from pqsim.report.common.charts import Bar, Bars
from pqsim.report.common.document import Bullets, Document, Listing, Section, Table
from pqsim.report.output.drawing.pictures import draw
from pqsim.report.output.folder import check_folder, write_folder
from pqsim.report.output.html_page import page_files
from pqsim.report.output.terminal import show
from pqsim.report.output.text_formats import to_csv

NAME = "[/red]<script>$\\x$\x1b[2J"
SHOWN = "[/red]<script>$\\x$\\x1b[2J"
CHART = Bars(name="bars", title=NAME, subtitle=NAME, bars=[Bar(NAME, 1, NAME, group="_" + NAME)], x_label="x")
DOCUMENT = Document(
    NAME, [NAME], [Section(NAME, [Table.of([NAME], {NAME: str}), Bullets([NAME]), Listing(NAME), CHART])]
)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def test_a_name_stays_text_in_a_terminal(capsys):
    show(DOCUMENT)
    assert capsys.readouterr().out.count(SHOWN) == 6


def test_a_table_too_wide_for_the_terminal_loses_nothing(capsys):
    cells = {f"Column {number}": lambda _, number=number: f"{number}.5 GiB" for number in range(30)}
    show(Document("", [], [Section("", [Table.of([0], cells | {"Why": lambda _: "several long words"})])]))
    printed = capsys.readouterr().out
    assert all(text in printed for text in [*(cell(0) for cell in cells.values()), "several", "long", "words"])


def test_a_name_stays_text_in_a_chart():
    texts = [text.strip() for text in ElementTree.fromstring(draw(CHART).svg).itertext()]
    assert (texts.count(SHOWN), texts.count("_" + SHOWN)) == (4, 1)


def test_a_name_stays_text_in_html():
    html = page_files(DOCUMENT)["report.html"].decode()
    assert html.count("<script") == 1  # the page's own
    assert "\x1b" not in html
    assert "&lt;script&gt;" in html


def test_a_name_stays_text_in_a_spreadsheet():
    rows = list(csv.reader(io.StringIO(to_csv([{"@a": "=1+1", "b": -1.5}, {"c": "x,y"}]))))
    assert rows == [["'@a", "b", "c"], ["'=1+1", "-1.5", ""], ["", "", "x,y"]]


def test_new_output_replaces_the_old_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write_folder(tmp_path, {"a": b"1", "stale": b"1", "edited": b"1"})
    (tmp_path / "edited").write_bytes(b"mine")
    write_folder(tmp_path, {"a": b"2"})
    assert contents(tmp_path) == {"a": b"2", "notes.txt": b"mine", "edited": b"mine"}


@pytest.mark.parametrize("first", [{"a": b"1"}, {"a": b"1", "b": b"1"}])
def test_a_file_that_is_not_as_pqsim_wrote_it_is_refused_beforehand_and_avoided_afterwards(tmp_path, first):
    write_folder(tmp_path, first)
    (tmp_path / "b").write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write"):
        check_folder(tmp_path, ["a", "b"])
    for content in b"2", b"3":
        assert write_folder(tmp_path, {"a": content, "b": content}) == {"a": "a", "b": "b.2"}
        assert contents(tmp_path) == {"a": content, "b": b"mine", "b.2": content}


def test_a_full_disk_leaves_earlier_output_whole(tmp_path, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        if path.name == "b":
            raise OSError("No space left on device")
        write(path, content)

    write_folder(tmp_path, {"a": b"1", "b": b"1"})
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(OSError, match="No space"):
        write_folder(tmp_path, {"a": b"2", "b": b"2"})
    assert contents(tmp_path) == {"a": b"1", "b": b"1"}
    assert not any(path.is_dir() for path in tmp_path.iterdir())
