import os

import pytest

from tests.report.browser import CHROMIUM, chromium


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not CHROMIUM or os.name != "posix":
        pytest.skip("no chromium on PATH")
    with chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser
