PYTHON ?= python3
BIN := .venv/bin
PYTEST_OPTIONS ?= -q -n auto --dist worksteal
TESTS ?= tests
OLDEST_TESTS ?= tests/model tests/released tests/report/test_output.py tests/studies/test_sweeps.py
WHEEL := $(CURDIR)/build/wheel
ON_WHEEL := PYTHONSAFEPATH=1 PYTHONPATH="$(WHEEL)"

.PHONY: demo lint test wheel test-wheel test-oldest

demo: .venv/installed
	$(BIN)/pqsim sweep smp-1996 --dop 1..16 --vary database.tablespaces.users.striping=none,oracle,os -o out

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On the source as it is, interpreted, so that an edit needs no rebuild.
test: lint
	$(BIN)/pytest $(PYTEST_OPTIONS) $(TESTS)

# What `pip install .` installs. Only a machine with no C compiler may leave it interpreted.
wheel: .venv/installed-dev
	rm -rf "$(WHEEL)"
	$(BIN)/pip install -q --no-deps --target "$(WHEEL)" .
	! command -v cc > /dev/null || $(ON_WHEEL) $(BIN)/pqsim --version | grep compiled

test-wheel: wheel
	$(ON_WHEEL) $(BIN)/pytest $(PYTEST_OPTIONS) -o pythonpath="build/wheel ." $(TESTS)

# Interpreted, on the oldest release of each dependency that pyproject.toml allows.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest $(PYTEST_OPTIONS) $(OLDEST_TESTS)

.venv-oldest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-oldest
	$(PYTHON) .ci/oldest.py > .venv-oldest/constraints.txt
	.venv-oldest/bin/pip install -q -c .venv-oldest/constraints.txt -e ".[test]"
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
