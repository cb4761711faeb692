import pytest

import pqsim
from pqsim.model import simulation
from pqsim.studies.running import executor
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.precision import narrower
from tests.cli.running import pqsim as command
from tests.studies.made_up import HALF_THE_DEFAULT, SCAN, engine, target


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scan.yaml").write_text(SCAN)
    return tmp_path / "scan.yaml"


def test_it_reaches_the_simulation_and_keys_the_store(path, monkeypatch):
    calls = engine(monkeypatch, lambda *_: [])
    for option in "", "--precision 2%", "--precision 0.02", "--precision 1%", "":
        command(f"run {path} {option}")
    for precision in "1%", 0.05:
        pqsim.sweep(pqsim.load(path), {"hardware.cpu.cores": [2]}, precision=precision)

    assert calls == [None, 0.02, 0.01, 0.01, 0.05]


def test_every_command_that_simulates_takes_it():
    from pqsim.cli import main

    options = {name: {each.name for each in one.params} for name, one in main.commands.items()}
    assert {name for name in options if "precision" in options[name]} == options.keys() - {
        "init",
        "import",
        "check",
        "schema",
    }


@pytest.mark.parametrize("bad", ["2", "0", "-1%", "0.01%", "80%", "nan", "tight", ""])
def test_a_bad_value_is_refused_with_an_example(path, bad):
    assert "--precision" in command(f"run {path} --precision '{bad}'", 2).stderr
    for call in pqsim.simulate, lambda scenario, **more: pqsim.sweep(scenario, {"dop": [1]}, **more):
        with pytest.raises(pqsim.InputError, match=r"precision: .* write it like 2% or 0\.02"):
            call(pqsim.load(path), precision=bad)


@pytest.mark.parametrize(
    ("targets", "asked", "again"),
    [
        ([target(50, uncertainty=12)], None, [HALF_THE_DEFAULT]),
        ([target(50, uncertainty=5)], None, []),
        ([target(50, uncertainty=12), target(90, job="other")], None, []),  # missed either way
        ([target(50, uncertainty=12)], 0.02, []),  # the engine has already fallen short of more
    ],
)
def test_only_a_close_call_that_could_be_settled_is_simulated_again(path, monkeypatch, targets, asked, again):
    calls, scenario, runner = engine(monkeypatch, lambda *_: targets), pqsim.load(path), Executor(precision=asked)
    monkeypatch.setattr(simulation, "simulate", executor.simulate)
    runner.settle(scenario, *runner.run([scenario]))
    pqsim.simulate(scenario, precision=asked)

    assert calls == 2 * [asked, *again]


def test_a_large_grid_settles_only_a_few_close_calls(path, monkeypatch):
    calls = engine(monkeypatch, lambda *_: [target(59, uncertainty=5.9)])
    frame = pqsim.sweep(pqsim.load(path), {"dop": range(1, 41)}, store=False)

    assert set(frame["verdict"]) == {"too close to call"}
    assert (calls.count(None), calls.count(HALF_THE_DEFAULT)) == (40, 6)


def test_a_tie_that_only_wide_intervals_make_is_simulated_again(path, monkeypatch):
    def targets(scenario, seed, precision):
        actual = {2: 20, 4: 14}[scenario.hardware.cpu.cores]
        return [target(actual, uncertainty=(precision or 0.3) * actual)]

    calls = engine(monkeypatch, targets)
    printed = command(f"compare {path} --vary hardware.cpu.cores=2,4 --jobs 1").stdout

    assert printed.startswith("The winner is cores=4")  # at ± 30%, 14 and 20 overlap
    assert calls == [None, None, HALF_THE_DEFAULT, HALF_THE_DEFAULT]


@pytest.mark.parametrize("width", [0.02, 0.1, 0.7])
def test_a_close_call_gets_more_simulation_however_wide_its_interval(width):
    assert narrower(width, None) < min(width, simulation.DEFAULT_PRECISION)
