"""Whole simulations against queueing formulas. Each result's own interval gives the tolerance."""

import math
from random import Random
from statistics import fmean

import numpy as np
import pytest

from pqsim.model.simulation import simulate
from pqsim.model.summary.estimates import Estimates
from pqsim.model.workload.pauses import Pauses, pause_totals
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site
from tests.model.cases import case, exact_run

FREE = dict.fromkeys(("block", "block_byte", "row", "call", "latch", "copy_byte"), 0)
# One block of 8,192 bytes takes 10 ms, and the table is too large for the cache to hold any of it.
DISK = {
    "storage__data": "{disks: 1, disk: {latency: 0, transfer_rate: 819.2 kB/s}}",
    "tables__t__size": "10T",
    "plan": "[{index_lookup: {table: t}}]",
    "costs": FREE,
}


def assert_agrees(scenario, exact, expected, precision=None):
    result = simulate(scenario, exact=exact, precision=precision)
    job = result.jobs[0]
    margin_s = 2 * job.uncertainty_s  # about four standard errors
    assert result.exact == exact
    assert margin_s < 0.15 * expected, "too noisy to prove anything"
    assert job.mean_s == pytest.approx(expected, abs=margin_s)


@pytest.mark.parametrize(("load", "repeat", "exact"), [(0.3, 10**6, False), (0.6, 2000, True)])
def test_a_disk_is_an_md1_queue(load, repeat, exact):
    scenario = case(**DISK, workload__w={"statement": "q", "arrivals": f"{100 * load}/s", "repeat": repeat})
    assert_agrees(scenario, exact, 0.01 * (1 + load / (2 * (1 - load))))  # Pollaczek-Khinchine


def on_one_core(job):
    """Each execution is 0.1 s of CPU and nothing else."""
    return case(
        cpu__cores=1,
        costs=FREE | {"context_switch": 0, "block": 1},
        tables__t="{size: 8k, rows: 1}",
        parameters__db_cache_size="1M",
        plan="[{index_lookup: {table: t, cpu_time: 0.1 s}}]",
        workload__w={"statement": "q", **job},
    )


def test_a_core_is_shared_equally():
    """First come, first served would give 0.15 s."""
    assert_agrees(on_one_core({"arrivals": "5/s", "repeat": 10**6}), False, 0.1 / (1 - 0.5), precision=0.02)


def test_background_load_takes_its_share_of_a_core():
    scenario = case(on_one_core({"arrivals": "2/s", "repeat": 600}), workload__other="{background: {cpu: 40%}}")
    assert_agrees(scenario, True, 0.1 / (1 - 0.4 - 0.2))


@pytest.mark.parametrize(("sessions", "duration", "exact"), [(4, "10 h", False), (16, "100 s", True)])
def test_a_closed_network_matches_mean_value_analysis(sessions, duration, exact):
    """Sessions think for a second and then use a processor-sharing core, which has a product form."""
    queued = response_s = 0
    for present in range(1, sessions + 1):
        response_s = 0.1 * (1 + queued)
        queued = present / (1 + response_s) * response_s
    assert_agrees(on_one_core({"sessions": sessions, "think_time": "1 s", "duration": duration}), exact, response_s)


def sharing_a_core(**job):
    """Statements of 0.1 s and 0.4 s of CPU, three to one. Their mean is 0.175 s."""
    lookups = {
        name: {"plan": [{"index_lookup": {"table": "t", "cpu_time": f"{cpu_s} s"}}]}
        for name, cpu_s in (("q", 0.1), ("r", 0.4))
    }
    scenario = case(on_one_core({}), statements=lookups, workload__w=None, workload__v={"mix": {"q": 3, "r": 1}, **job})
    return Site(scenario)


@pytest.mark.parametrize(
    ("job", "mean_s", "per_s"),
    [
        ({"arrivals": "2/s"}, 0.175 / (1 - 0.35), 2),
        # Mean value analysis: the second session finds the first at the core for 0.175 s in every 1.175.
        ({"sessions": 2, "think_time": "1 s"}, two_s := 0.175 * (1 + 0.175 / 1.175), 2 / (1 + two_s)),
    ],
)
def test_control_variates_take_luck_out_of_a_run_and_add_no_bias(job, mean_s, per_s):
    site = sharing_a_core(duration="400 s", **job)
    runs = [Run(site, str(seed)) for seed in range(24)]
    for run in runs:
        run.run()
    jobs = [Estimates([run], {}).jobs[0] for run in runs]
    plain_errors_s = [fmean(each.elapsed_s for each in run.recorder.executions["v"]) - mean_s for run in runs]
    errors_s = [each.mean_s - mean_s for each in jobs]
    assert np.linalg.norm(errors_s) < 0.9 * np.linalg.norm(plain_errors_s)
    assert fmean(errors_s) == pytest.approx(0, abs=4 * np.std(errors_s) / math.sqrt(len(runs)))
    assert fmean(abs(each.mean_s - mean_s) <= each.uncertainty_s for each in jobs) > 0.8
    assert fmean(each.throughput_per_s for each in jobs) == pytest.approx(per_s, rel=0.01)


def test_control_variates_at_least_halve_the_scatter_of_a_busy_core():
    """At a load of 0.7 it matters when the statements came, as well as how many."""
    site = sharing_a_core(duration="250 s", arrivals="4/s")
    runs = [Run(site, str(seed)) for seed in range(40)]
    for run in runs:
        run.run()
    mean_s = 0.175 / (1 - 0.7)
    groups = [runs[first::8] for first in range(8)]
    plain_s = [fmean(each.elapsed_s for run in group for each in run.recorder.executions["v"]) for group in groups]
    controlled_s = [Estimates(group, {}).jobs[0].mean_s for group in groups]
    assert np.std(controlled_s) < 0.5 * np.std(plain_s)
    assert fmean(controlled_s) == pytest.approx(mean_s, rel=0.04)


@pytest.mark.parametrize("sessions", [16, 400])
def test_a_crowd_that_runs_once_ends_when_its_last_session_does_on_average(sessions):
    """The longest of n exponential pauses is 1 + 1/2 + ... + 1/n times their mean, give or take 1.28 times it."""
    scenario = on_one_core({"sessions": sessions, "think_time": "1000 s", "repeat": 1})
    ends_s = [exact_run(scenario, seed).elapsed_s for seed in range(40)]
    assert fmean(ends_s) == pytest.approx(1000 * sum(1 / n for n in range(1, sessions + 1)), rel=0.025)
    assert np.std(ends_s) < 250


def crowd(seed, sessions, repeat):
    """Each session's pauses."""
    job = on_one_core({"sessions": sessions, "think_time": "1 s", "repeat": repeat}).workload["w"]
    rng = Random(seed)
    each = [Pauses(rng, repeat, total) for total in pause_totals(rng, job, repeat)]
    return np.array([[session.next() for _ in range(repeat)] for session in each])


def test_the_sessions_of_crowds_meet_as_often_as_independent_ones():
    """The gap between two exponential times is itself exponential, so 1 - exp(-0.05) of all pairs are within 0.05."""
    starts = np.array([crowd(seed, sessions=16, repeat=1).ravel() for seed in range(200)])
    is_pair = ~np.eye(16, dtype=bool)
    in_one = abs(starts[:, :, None] - starts[:, None, :])[:, is_pair]
    between_two = abs(starts[1:, :, None] - starts[:-1, None, :])
    assert [(gaps < 0.05).mean() for gaps in (in_one, between_two)] == pytest.approx([1 - math.exp(-0.05)] * 2, rel=0.1)


def test_the_pauses_of_a_crowd_are_still_exponential():
    pauses = crowd(0, sessions=1000, repeat=20)
    assert pauses.mean() == pytest.approx(1, abs=0.02)
    assert [(pauses > times).mean() for times in (0.5, 1, 3)] == pytest.approx(np.exp([-0.5, -1, -3]), abs=0.015)
    assert np.corrcoef(pauses[:, :-1].ravel(), pauses[:, 1:].ravel())[0, 1] == pytest.approx(0, abs=0.04)
