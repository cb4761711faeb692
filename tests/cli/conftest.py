from pathlib import Path

import pytest

from tests.studies.made_up import SCAN


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scan.yaml").write_text(SCAN)
    Path("small.yaml").write_text("hardware: {cpu: {cores: 1}}")
