"""Each bundled situation shows its effect, and its findings name the cause."""

from functools import cache

import pytest
from pytest import approx

from pqsim.model.simulation import simulate
from pqsim.spec import bundled
from pqsim.spec.loading import load, variant
from tests.model.cases import causes


@cache
def run(name, alternative=None):
    scenario = load(f"situations/{name}")
    return simulate(variant(scenario, alternative) if alternative else scenario)


def dops(result, job):
    return sorted((execution.dop for execution in result.executions if execution.job == job), reverse=True)


@pytest.mark.parametrize(
    ("name", "cause", "words", "cure", "gain"),
    [
        ("two-server-sets", "server_sets", "96 servers", "resource-manager", 2),
        ("two-server-sets", "degree_limit", "binds only Auto DOP", "resource-manager", 2),
        ("downgrades", "downgrade", "1 of 6", "queuing", 1.3),
        ("open-cursors", "held_cursors", "cursor open", "closed", 3),
        ("start-up-cost", "startup", "1,700 servers", "serial", 5),
        ("storage-already-full", "adapter", "adapters", None, None),
        ("popular-key", "skew", "popular key", "broadcast", 2.5),
        ("buffered-join", "buffered_spill", "HASH JOIN BUFFERED", "broadcast", 10),
        ("serial-insert", "coordinator", "PX Deq Credit: send blkd", "parallel-dml", 8),
        ("work-area-cap", "area_ceiling", "100 MiB", "lifted", 1.8),
        ("allocation-unit", "stripe_size", "1 MiB", "4m-units", 1.1),
        ("one-disk", "seeks", "head movement", "serial", 1.2),
        ("next-bottleneck", "next_limit_close", "CPUs", None, None),
        ("slow-interconnect", "interconnect", "between nodes", "one-node", 3),
        ("hardware-threads", "threads", "adds 20%", "real-cores", 1.6),
        ("night-batch", "deadline", "then archive", "reordered", None),
    ],
)
def test_the_cause_is_named_and_the_cure_removes_it(name, cause, words, cure, gain):
    assert words in causes(run(name))[cause]
    if cure:
        assert cause not in causes(run(name, cure))
    if gain:
        assert run(name).jobs[-1].mean_s > gain * run(name, cure).jobs[-1].mean_s


def test_later_statements_run_serially_behind_two_server_sets():
    assert dops(run("two-server-sets"), "later") == [1, 1]


def test_the_sixth_session_is_serial_and_adaptive_multi_user_cuts_earlier_ones():
    assert dops(run("downgrades"), "reports") == [8, 8, 8, 8, 8, 1]
    assert dops(run("downgrades", "adaptive"), "reports").count(8) < 5


def test_open_cursors_leave_the_report_eight_servers():
    assert dops(run("open-cursors"), "report") == [8]
    assert run("open-cursors").pq_sysstat["Servers Busy"] == 248


def test_start_up_is_nearly_all_of_a_tiny_querys_cpu():
    assert run("start-up-cost").executions[0].cpu_s > 20 * run("start-up-cost", "serial").executions[0].cpu_s


def test_one_process_already_fills_the_adapter():
    serial = run("storage-already-full", "serial")
    assert run("storage-already-full").elapsed_s == approx(serial.elapsed_s, rel=0.02)
    assert serial.bottleneck == "adapter"


def test_a_popular_key_takes_most_of_the_gain():
    serial_s = run("popular-key", "serial").elapsed_s
    assert run("popular-key", "even-keys").elapsed_s == approx(serial_s / 4, rel=0.1)
    assert run("popular-key").elapsed_s == approx(serial_s * (0.7 + 0.3 / 4), rel=0.1)


def test_the_buffered_join_fits_serially():
    assert not run("buffered-join", "serial").spills


def test_more_adapters_gain_what_the_headroom_said():
    before, after = run("next-bottleneck"), run("next-bottleneck", "more-adapters")
    assert before.elapsed_s / after.elapsed_s == approx(before.headroom.speedup, rel=0.03)
    assert (before.bottleneck, after.bottleneck) == ("adapter", "cpu")


def test_second_threads_add_a_fifth():
    assert run("hardware-threads", "one-thread-a-core").elapsed_s / run("hardware-threads").elapsed_s == approx(
        1.2, rel=0.02
    )


def test_each_situation_fits_on_a_screen():
    paths = [path for name, path in bundled.files("configs").items() if name.startswith("situations/")]
    assert max(len(path.read_text(encoding="utf-8").splitlines()) for path in paths) <= 50
