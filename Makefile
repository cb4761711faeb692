PYTHON ?= python3
BIN := .venv/bin
WHEEL_TESTS ?= tests/model tests/properties tests/released tests/test_manual.py

.PHONY: demo test test-wheel

demo: .venv/installed
	$(BIN)/pqsim sweep smp-1996 --dop 1..16 --vary database.tablespaces.users.striping=none,oracle,os -o out

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

# Tests again, on a compiled wheel and the oldest release of each dependency that pyproject.toml allows.
# They run from a copy, where the source cannot hide the wheel.
test-wheel: .venv-oldest/installed
	.venv-oldest/bin/pip install -q --no-deps --force-reinstall .
	.venv-oldest/bin/pqsim --version | grep compiled
	rm -rf build/tests && mkdir -p build/tests
	cp -r tests docs configs experiments README.md pyproject.toml build/tests
	cd build/tests && ../../.venv-oldest/bin/pytest -q -n auto $(WHEEL_TESTS)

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
