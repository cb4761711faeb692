import shlex
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from pqsim.cli import main


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sw", ["sweep"]),
        ("init smp", ["smp-1996"]),
        ("run sm", ["small.yaml", "smith/", "smp-1996"]),
        ("rules must-str", ["must-stripe"]),
        ("run scan.yaml --format j", ["json"]),
        ("sweep scan.yaml --vary hardware.cpu.clo", ["hardware.cpu.clock"]),
        ("run scan.yaml --dop 2 --set database.tables.sales.si", ["database.tables.sales.size"]),
        ("run missing.yaml --set hard", []),
    ],
)
def test_a_shell_is_offered(line, offered):
    Path("smith").mkdir()
    *words, typed = shlex.split(line)
    assert [item.value for item in ShellComplete(main, {}, "pqsim", "").get_completions(words, typed)] == offered
