"""The page that each command writes, in a real browser: on a phone, at a desk and on paper."""

import re

import pytest

from tests.cli.running import pqsim
from tests.report.browser import PAPER_PX

NIGHT = """
hardware:
  cpu: {cores: 4, clock: 2.6 GHz}
  storage:
    flash: {disks: 4, disk: pm893}
database:
  tablespaces:
    users: {storage: flash}
  tables:
    sales: {size: 256M}
statements:
  revenue_by_region:
    dop: 2
    plan: [{scan: {table: sales, cpu_time: 8 s}}]
workload:
  morning_report: {statement: revenue_by_region, deadline: 6 s}
prices: {core: 237500, disk: 900}
"""


@pytest.mark.parametrize(
    "command",
    [
        "run night.yaml",
        "sweep night.yaml --dop 1,2,4 --vary database.tablespaces.users.striping=none,asm",
        "compare night.yaml --vary hardware.cpu.cores=1,8",
        "compare night.yaml --machine aws-r6i.8xlarge",
        "bad-days night.yaml",
        "headroom night.yaml --of data",
        "forecast night.yaml --growth 10%/month --months 12",
        "size night.yaml --vary hardware.cpu.cores=1,2,4 --dop 2,4",
        "rules single-cpu",
    ],
)
def test_every_chart_and_column_shows_whole_and_the_headline_is_one_sentence(command, browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "night.yaml").write_text(NIGHT)
    pqsim(f"{command} --jobs 1 -o out", status=1 if command.startswith("bad-days") else 0)

    for width_px, media in (390, "screen"), (1280, "screen"), (PAPER_PX, "print"):
        browser.open(tmp_path / "out" / "report.html", width_px, media)
        assert browser.faults() == [], (width_px, media)
    assert browser.evaluate("document.querySelectorAll('figure').length")
    assert not re.search(r"\. [A-Z]", browser.evaluate("document.querySelector('.answer p').textContent"))
