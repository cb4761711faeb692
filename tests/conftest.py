"""No test reads or writes the user's own store of results, or finds another test's."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def _store_for_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PQSIM_STORE", str(tmp_path_factory.mktemp("store")))
        yield


@pytest.fixture(autouse=True)
def _own_store(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PQSIM_STORE", str(tmp_path_factory.mktemp("store")))
