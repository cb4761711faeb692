from contextlib import suppress

import pytest

import pqsim
from pqsim.spec.loading import override
from pqsim.studies.capacity.bounds import bounds, tightest_bound
from pqsim.studies.capacity.configurations import list_options
from pqsim.studies.capacity.sizing import size
from pqsim.studies.grid.experiment import read_axis
from pqsim.studies.measures import by_check
from pqsim.studies.running.executor import Executor
from tests.properties.generator import random_scenario

CORES, DISKS, DEADLINE = "hardware.cpu.cores", "hardware.storage.flash.disks", "workload.report.deadline"
SPINNING = {"hardware.storage.flash.disk": {"rpm": 7200, "transfer_rate": "100 MB/s"}}


def sized(scenario, values, **more):
    return size(list_options(scenario, [read_axis(*each, "test") for each in values.items()]), Executor(), **more)


@pytest.mark.parametrize(
    ("changes", "best_s", "cause"),
    [
        ({"dop": 2}, 50, "busiest process"),
        ({"dop": 8}, 25, "CPUs"),
        ({"dop": 32, CORES: 32}, 10.74, "flash disks"),
        ({"hardware.storage.flash.controller": {"bandwidth": "100 MB/s"}}, 107.4, "flash controllers"),
        ({"workload.report.sessions": 3}, 75, "CPUs"),
        ({"dop": 1, "workload.report.repeat": 2}, 200, "busiest process"),
        (
            {"dop": 2, "workload.first": {"statement": "total"}, "workload.report.after": "first"},
            100,
            "busiest process",
        ),
    ],
)
def test_a_bound_is_the_work_over_the_rate_and_is_never_beaten(scan, changes, best_s, cause):
    scenario = scan(changes)
    bound = tightest_bound(scenario)

    assert (bound.best, bound.cause) == (pytest.approx(best_s, rel=0.02), cause)
    assert pqsim.simulate(scenario).targets[0].margin <= bound.margin


def test_a_ceiling_rules_out_work_that_could_not_be_spread_thinly_enough(scan):
    bound = tightest_bound(scan({"max_utilization.cpu": "50%"}))

    assert (bound.measure, bound.best) == ("cpu utilization", pytest.approx(100 / 4 / 40, rel=0.02))


def test_calls_beside_a_batch_leave_it_less_of_the_machine(scan):
    # 100 calls a second of 20 ms take two of the four cores, of which the bound counts 70%.
    call = {"plan": [{"index_lookup": {"table": "sales", "rows": 1, "cpu_time": "20 ms"}}]}
    changes = {"statements.call": call, "workload.oltp": {"statement": "call", "arrivals": "100/s"}, DEADLINE: "35 s"}
    bound = tightest_bound(scan(changes))

    assert (bound.best, bound.cause) == (pytest.approx(25 / (1 - 0.7 / 2), rel=0.02), "CPUs")
    assert pqsim.simulate(scan(changes)).targets[0].margin <= bound.margin < 0
    assert tightest_bound(scan(changes | {"workload.oltp.duration": "5 s"})).margin > 0


def test_sessions_wait_for_each_other_whatever_they_think(scan):
    # One execution of each of 8 sessions takes 8 x 25 s, of which the bound counts 70%.
    users = {"statement": "total", "sessions": 8, "think_time": "20 s", "duration": "2 h", "target": {"mean": "60 s"}}
    scenario = scan({"workload.report": None, "workload.users": users})
    bound = tightest_bound(scenario)

    assert (bound.best, bound.cause) == (pytest.approx(0.7 * 200 - 20, rel=0.02), "CPUs")
    assert pqsim.simulate(scenario).targets[0].margin <= bound.margin < 0


def test_a_volume_is_not_ruled_out_by_its_baseline_while_it_can_burst(scan):
    disk = {"transfer_rate": "10 MB/s", "burst": {"rate": "1 GB/s", "duration": "30 min"}}
    assert tightest_bound(scan({"hardware.storage.flash.disk": disk})).margin > 0


@pytest.mark.parametrize(
    ("changes", "best_s"),
    [
        ({"hardware.storage.flash.disk.iops": 500}, 10_240 / 500),
        ({"hardware.storage.flash.disk.io_size": "256k", "hardware.storage.flash.disk.iops": 500}, 4 * 10_240 / 500),
        ({"hardware.storage.flash.controller": {"bandwidth": "10 GB/s", "read_cache": "5G"}}, 10.74 / 2),
    ],
)
def test_a_request_costs_what_the_engines_devices_take(scan, changes, best_s):
    # The table is 10,240 reads of 1 MiB. Where chance has a part, the bound errs low.
    bound = tightest_bound(scan({"dop": 32, CORES: 32} | changes))

    assert bound.cause == "flash disks"
    assert 0.6 * best_s < bound.best < 1.001 * best_s


def test_commits_that_share_a_write_are_not_bounded_as_a_write_each(scan):
    # The disk makes 100 writes a second, and group commit lets 400 commits a second share them.
    commit = {"plan": [{"totals": {"table": "sales", "cpu_time": "1 ms", "commits": {"count": 1}}}]}
    calls = {"statement": "commit", "arrivals": "400/s", "duration": "10 s", "target": {"mean": "1 s"}}
    changes = {"statements.commit": commit, "workload.report": None, "workload.oltp": calls}
    scenario = scan(changes | {"hardware.storage.flash.disk.iops": 100})

    assert pqsim.simulate(scenario).targets[0].met
    assert tightest_bound(scenario).margin > 0


def test_no_random_scenario_beats_its_bounds():
    checked = 0
    for scenario in map(random_scenario, range(12)):
        times = {f"workload.{name}.target.mean": "1 s" for name, job in scenario.workload.items() if not job.background}
        with suppress(pqsim.InputError):
            scenario = override(scenario, times)
            targets = by_check(target for target in pqsim.simulate(scenario).targets if target.sound)
            for bound in (bound for bound in bounds(scenario) if (bound.job, bound.measure) in targets):
                assert targets[bound.job, bound.measure].margin <= bound.margin
                checked += 1

    assert checked >= 5


def test_the_cheapest_is_found_without_simulating_what_cannot_work(scan):
    # 100 s of work in 9 s takes 12 cores, of these 16, and 10.7 s of reading takes two disks.
    sizing = sized(scan({DEADLINE: "9 s"}), {CORES: "1,2,4,8,16", DISKS: "1..3", "dop": "1,2,4,8,16"})

    assert (sizing.best.settings, sizing.best.cost) == ({CORES: 16, DISKS: 2, "dop": 16}, 16200)
    assert sizing.best.is_confirmed
    assert not any(option.trial for option in sizing.cheaper)


def test_of_equals_the_lowest_dop_is_chosen_and_money_that_buys_nothing_is_off_the_frontier(scan):
    # Four cores take 25 s at any DOP from 4, however many disks there are.
    sizing = sized(scan(), {"dop": "16,8,4", DISKS: "1,2"})

    assert sizing.best.settings == {"dop": 4, DISKS: 1}
    assert sizing.frontier == [sizing.best]
    assert [option.settings[DISKS] for option in sizing.runners_up] == [2]


def test_disks_that_no_tablespace_would_use_are_noticed(scan):
    assert sized(scan({"database.tablespaces.users.disks": [0]}), {DISKS: "1,2"}).adds_unused_disks
    assert not sized(scan(), {DISKS: "1,2"}).adds_unused_disks


def test_a_lower_dop_wins_where_streams_make_one_disk_seek(scan):
    changes = SPINNING | {"statements.total.plan.0.scan.cpu_time": "1 s", DEADLINE: "115 s"}
    sizing = sized(scan(changes), {"dop": "8,4,1"})

    assert [option.settings for option in sizing.options if option.met] == [{"dop": 1}]


def test_idle_cores_are_not_tried_where_seeks_hold_the_run_back(scan):
    # The bound sees 107 s of transfer. With 64k reads, seeks between the streams multiply that.
    changes = {"database.parameters.db_file_multiblock_read_count": 8, "statements.total.plan.0.scan.cpu_time": "1 s"}
    scenario = scan(SPINNING | changes | {DEADLINE: "130 s"})
    first, *rest = sized(scenario, {CORES: "2,4,8"}).options

    assert [(option.same_as, option.trial) for option in rest] == [(first, None)] * 2
    assert pqsim.simulate(rest[-1].scenario).targets[0].margin <= rest[-1].best_possible_margin


def test_a_winner_inside_the_uncertainty_comes_with_a_safe_one(scan):
    sampled = {"database.tables.sales.size": "18G"}
    limit_s = pqsim.simulate(scan(sampled)).elapsed_s * 1.001
    sizing = sized(scan(sampled | {DEADLINE: f"{limit_s} s"}), {CORES: "4,8", "dop": "4,8"})

    assert (sizing.best.cost, sizing.best.is_confirmed) == (4100, False)
    assert sizing.safe.settings == {CORES: 8, "dop": 8}


def test_if_nothing_will_do_the_closest_is_named(scan):
    sizing = sized(scan({DEADLINE: "5 s"}), {CORES: "1,2,4"})

    assert (sizing.best, sizing.closest.settings, sizing.simulations) == (None, {CORES: 4}, 1)


def test_a_bad_day_needs_the_node_that_a_normal_day_does_not(scan):
    changes = {
        "hardware.architecture": "cluster",
        "dop": 8,
        DISKS: 8,
        "database.tablespaces.users.redundancy": "mirror",
    }
    scenario, nodes = scan(changes), {"hardware.nodes": "1,2"}

    assert sized(scenario, nodes).best.settings == {"hardware.nodes": 1}
    assert sized(scenario, nodes, on_bad_days=True).best.settings == {"hardware.nodes": 2}


def test_the_closest_on_bad_days_is_not_one_that_misses_on_a_normal_day(scan):
    # Four cores take 25 s and eight half that, but neither survives the loss of the only disk.
    sizing = sized(scan({DEADLINE: "24.5 s", "dop": 8}), {CORES: "4,8"}, on_bad_days=True)

    assert (sizing.best, len(sizing.simulated), sizing.closest.settings) == (None, 2, {CORES: 8})


@pytest.mark.parametrize(
    ("changes", "values", "message"),
    [
        ({}, {"hardware.memory": "8G,16G"}, "prices.memory_gib"),
        ({}, {"hardware.storage.flash.controllers": "1,2"}, "prices.controller"),
        ({DEADLINE: None}, {CORES: "1,2"}, "no target"),
    ],
)
def test_what_is_missing_is_asked_for(scan, changes, values, message):
    with pytest.raises(pqsim.InputError, match=message):
        sized(scan(changes), values)
