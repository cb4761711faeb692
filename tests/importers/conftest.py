import pytest

from tests.importers.sources import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
