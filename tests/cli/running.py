"""Runs a command line in this process."""

import shlex
from pathlib import Path

from click.testing import CliRunner

from pqsim.cli import main


def pqsim(line, status=0, color=False):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, color=color)
    assert result.exit_code == status, result.output
    return result


def written(folder="out"):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}
