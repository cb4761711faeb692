from pqsim.studies.calibration.calibrate import CONTENTION, SLOWDOWNS, SlowNodes
from pqsim.studies.calibration.runs import Run


def run(*node_cpu_s):
    return Run("report", {}, {"elapsed_s": 100}, node_cpu_s=dict(enumerate(node_cpu_s, start=1)))


def test_nodes_that_are_much_alike_are_left_alone():
    assert SlowNodes([run(400, 440)]).settings([1, 2]) == {}


def test_the_same_excess_at_two_loads_is_always_there():
    settings = SlowNodes([run(400, 600), run(100, 150)]).settings([1, 2])
    assert settings == {SLOWDOWNS: "[1.00, 1.50]", CONTENTION: "[0.0%, 0.0%]"}


def test_an_excess_in_step_with_the_load_is_contention():
    # 60% more with 6 cores busy, and 20% with 2: 10% for each.
    settings = SlowNodes([run(375, 600), run(200 / 1.2, 200)]).settings([1, 2])
    assert settings == {SLOWDOWNS: "[1.00, 1.00]", CONTENTION: "[0.0%, 10.0%]"}


def test_one_run_cannot_tell_so_each_cause_gets_half():
    settings = SlowNodes([run(500 / 1.4, 500)]).settings([2])
    assert settings == {SLOWDOWNS: "[1.20]", CONTENTION: "[4.0%]"}
