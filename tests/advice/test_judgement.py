import pytest

import pqsim
from pqsim.studies.advice import search
from pqsim.studies.advice.change import Change, hint_name, merged, sql_name
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.advice.dop_search import Curve
from pqsim.studies.advice.generators import hints, memory
from pqsim.studies.advice.judging import Gain, objectives
from pqsim.studies.advice.search import advise
from pqsim.studies.running.executor import CachedExecutor, Executor
from tests.advice.planted import INIT, NEW, OLD, SCAN, SORT, TEMP, USERS
from tests.round_costs import ROUND_COSTS

SMALL = {"database.tables.sales": {"size": "100M", "rows": "400k"}}


def advised(file, settings):
    return advise(pqsim.load(file, overrides={"costs": ROUND_COSTS} | settings), Executor())


def gain_of(file, settings, change):
    runner = ChangeRunner(pqsim.load(file, overrides={"costs": ROUND_COSTS} | settings), CachedExecutor(Executor()))
    (after,) = runner.run([[Change("", "", change)]])
    return Gain(runner.base, after)


def test_changes_that_pay_only_together_are_found():
    # One process takes 43 s, and so does one drive that it reads from without waiting.
    scan = {"statements.report": {"dop": 1, "plan": [{"scan": {"table": "sales", "cpu_time": "43 s"}}, "aggregate"]}}
    advice = advised(
        NEW, scan | {USERS: {"disks": [0], "redundancy": "none"}, "hardware.storage.flash.disk.latency": "1 us"}
    )
    assert merged(advice.free[0].changes).keys() == {f"{USERS}.disks", "statements.report.dop"}
    assert advice.free[0].speedup > 2


def test_the_lowest_good_dop_is_named_though_it_gains_nothing():
    scan = {"statements.report": {"dop": 16, "plan": [{"scan": {"table": "sales", "cpu_time": "400 s"}}, "aggregate"]}}
    advice = advised(NEW, scan)
    assert advice.curves[0].knee == 4
    assert not advice.free


def test_a_purchase_has_its_cost_and_is_not_free():
    advice = advised(NEW, SCAN | {"hardware.storage.flash.controller.bandwidth": "1 GB/s", "prices.controller": 500})
    (purchase,) = (gain for gain in advice.purchases if len(gain.changes) == 1)
    assert merged(purchase.changes) == {"hardware.storage.flash.controllers": "2"}
    assert purchase.cost == 500
    assert not advice.free


def test_a_small_gain_pays_if_it_meets_a_target():
    # 400 s of CPU on 4 cores takes 100 s, and 370 s of it 92.5 s.
    scan = {"statements.report": {"dop": 4, "plan": [{"scan": {"table": "sales", "cpu_time": "400 s"}}, "aggregate"]}}
    scan |= {"hardware.cpu.memory_bus_load": 0, "workload.night": {"statement": "report"}}
    change = {"statements.report.plan.0.scan.cpu_time": "370 s"}
    assert not gain_of(NEW, scan, change).pays
    assert gain_of(NEW, scan | {"workload.night.deadline": "97 s"}, change).pays


def test_hidden_parameters_are_no_free_change():
    groups = {"statements.report": {"dop": 1, "plan": [{"scan": "sales"}, {"group_by": {"groups": "30M"}}]}}
    case = ChangeRunner(pqsim.load(NEW, overrides=groups), CachedExecutor(Executor())).base
    hidden = [change for change in memory.changes(case) if f"{INIT}._smm_max_size" in change.settings]
    assert [change.price for change in hidden] == ["risk"]


def test_a_hint_for_a_join_inside_a_build_names_that_joins_own_table():
    inner = [{"scan": "customers"}, {"merge_join": {"build": [{"scan": "regions"}]}}]
    settings = {
        "database.tables.regions": {"size": "1M"},
        "statements.report.plan": [{"scan": "sales"}, {"merge_join": {"build": inner}}, "aggregate"],
    }
    case = ChangeRunner(pqsim.load(NEW, overrides=settings), CachedExecutor(Executor())).base
    given = [line.split()[1] for change in hints.changes(case) for line in change.oracle if "USE_HASH" in line]
    assert given == ["USE_HASH(sales)", "USE_HASH(customers)"]


def test_no_purchase_is_credited_with_a_gain_that_is_free(monkeypatch):
    monkeypatch.setattr(search, "_steps", lambda runner, gains: [])  # as if the budget had run out
    scan = {"statements.report": {"dop": 2, "plan": [{"scan": {"table": "sales", "cpu_time": "400 s"}}, "aggregate"]}}
    advice = advised(NEW, scan)
    assert merged(advice.improved.changes) == {"statements.report.dop": "4"}


def test_what_has_no_price_has_no_cost():
    change = {"hardware.cpu.cores": "8", "hardware.storage.flash.disks": "8"}
    assert gain_of(NEW, SCAN | {"prices.disk": 500}, change).cost is None


def test_safety_is_given_up_only_openly():
    copy = {"statements.report.plan": [{"scan": "sales"}, "create_table"]}
    advice = advised(OLD, SMALL | copy | {USERS: {"striping": "os", "redundancy": "raid5"}})
    assert [gain.changes[0].title for gain in advice.risks] == ["Write no redo in report"]
    for gain in advice.free + advice.steps + advice.purchases:
        assert gain.after.scenario.database.tablespaces["users"].redundancy != "none"
        assert not gain.after.scenario.statements["report"].plan[-1].operation.unrecoverable


def test_an_error_is_cured_though_failing_was_quicker():
    advice = advised(OLD, SMALL | SORT | {f"{TEMP}.size": "1M", f"{INIT}.sort_area_size": "2M"})
    assert advice.free
    assert all(gain.cured == ["ORA-01652"] for gain in advice.free)


def test_a_new_error_or_paging_rules_a_change_out():
    failing = gain_of(OLD, SORT, {f"{TEMP}.size": "1M"})
    paging = gain_of(OLD, SORT, {f"{INIT}.sort_area_size": "128M"})
    assert (failing.objection, failing.pays) == ("ORA-01652", False)
    assert (paging.objection, paging.pays) == ("the machine pages", False)


def test_what_a_change_costs_another_job_counts_against_it():
    mixed = {
        "statements.probe": {"plan": [{"index_lookup": {"table": "sales", "rows": 5}}]},
        "workload": {"batch": {"statement": "report"}, "oltp": {"statement": "probe", "arrivals": "5/s"}},
        "statements.report.dop": 2,
    }
    gain = gain_of(OLD, mixed, {"statements.report.dop": "8"})
    speedups = {time_change.name: time_change.speedup for time_change in gain.time_changes}
    assert speedups["oltp response"] < 1 < gain.speedup < speedups["batch time"]


LATE = {
    "statements.probe": {"plan": [{"index_lookup": {"table": "sales", "rows": 5}}]},
    "workload.batch": {"statement": "report", "deadline": "1 s"},
    "workload.oltp": {"statement": "probe", "arrivals": "5/s", "target": {"mean": "1 h"}},
    "statements.report.dop": 2,
}


def test_a_missed_target_is_not_given_up_for_a_job_with_time_to_spare():
    gain = gain_of(OLD, SMALL | LATE, {"statements.report.dop": "1"})
    assert gain.objection == "batch misses its deadline by more"
    assert Curve("report", 2, {1: gain.after, 2: gain.before}).knee == 2
    assert Gain(gain.after, gain.before).pays


def test_growth_is_met_by_the_tightest_target_alone():
    base = ChangeRunner(pqsim.load(OLD, overrides=SMALL | LATE), CachedExecutor(Executor()), aim="margin").base
    assert [time.value_s for time in objectives(base).values()] == [pytest.approx(base.result.targets[0].actual)]


def test_undoing_a_change_needs_no_simulation():
    runner = ChangeRunner(pqsim.load(OLD, overrides=SMALL | {f"{USERS}.striping": None}), CachedExecutor(Executor()))
    runner.run([[Change("", "", {f"{USERS}.striping": striping}) for striping in ("oracle", "os")]])
    assert len(runner) == 1


def test_a_job_that_sets_a_parameter_itself_is_changed_too():
    job = {"workload.night": {"statement": "report", "parameters": {"db_file_multiblock_read_count": 1}}}
    case = ChangeRunner(pqsim.load(OLD, overrides=SMALL | job), CachedExecutor(Executor())).base
    change = case.set_parameters("", "", {"db_file_multiblock_read_count": 8})
    assert change.settings["workload.night.parameters.db_file_multiblock_read_count"] == "8"


def test_a_name_cannot_end_its_hint_or_line():
    assert sql_name("sh.sales") == "sh.sales"
    assert hint_name("sh.sales") == "sales"
    assert sql_name('a" */;\ndrop') == '"a_ _/;_drop"'
