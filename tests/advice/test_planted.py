import shlex

import pytest

import pqsim
from pqsim.report.advice import set_options
from pqsim.spec.loading import override
from pqsim.studies.advice import search
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.running.executor import CachedExecutor, Executor
from tests.advice.planted import MISTAKES, NEW, OLD


@pytest.mark.parametrize("name", MISTAKES)
def test_the_cure_is_in_the_top_three_and_gives_its_gain(name):
    mistake = MISTAKES[name]
    scenario = mistake.scenario()
    gains, _ = search.each_alone(ChangeRunner(scenario, CachedExecutor(Executor())))
    ranked = search.paying(gain for gain in gains if gain.changes[0].price == "free")
    assert mistake.rank(ranked) in (1, 2, 3)

    cure = ranked[mistake.rank(ranked) - 1]
    settings = dict(word.split("=", 1) for word in shlex.split(set_options(cure.after.changes))[1::2])
    # With another seed, so that luck cannot have made the gain.
    elapsed_s = pqsim.simulate(override(scenario, settings), seed=1).elapsed_s
    assert cure.before.result.elapsed_s / elapsed_s == pytest.approx(cure.speedup, rel=0.1)
    assert cure.speedup >= 1.1


@pytest.mark.parametrize("file", [OLD, NEW], ids=["old", "new"])
def test_a_well_tuned_scenario_gets_no_free_change(file):
    advice = search.advise(pqsim.load(file), Executor())
    assert not advice.free
    assert advice.improved is advice.base
