"""Whole simulations against queueing formulas. Each result's own interval gives the tolerance."""

import pytest

from pqsim.model.simulation import simulate
from tests.model.cases import case

FREE = dict.fromkeys(("block", "block_byte", "row", "call", "latch"), 0)
# One block of 8,192 bytes takes 10 ms, and the table is too large for the cache to hold any of it.
DISK = {
    "storage__data": "{disks: 1, disk: {latency: 0, transfer_rate: 819.2 kB/s}}",
    "tables__t__size": "10T",
    "plan": "[{index_lookup: {table: t}}]",
    "costs": FREE,
}


def assert_agrees(scenario, exact, expected):
    result = simulate(scenario, exact=exact)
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
    assert_agrees(on_one_core({"arrivals": "5/s", "repeat": 10**6}), False, 0.1 / (1 - 0.5))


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
