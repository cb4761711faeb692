import pytest

from pqsim import InputError
from pqsim.studies.advice.change import merged
from pqsim.studies.capacity.forecasting import SPACE, forecast
from pqsim.studies.capacity.growth import read_growth, scaled
from pqsim.studies.capacity.headroom import dimensions, headroom
from pqsim.studies.running.executor import Executor

DEADLINE = "workload.report.deadline"


def test_rows_and_stated_cpu_grow_with_a_table_and_a_named_rate_wins(scan):
    scenario = scan({"database.tables.other": {"size": "1G"}, "workload.report.sessions": 10})
    later = read_growth(scenario, ["sales=100%/year", "300%/year", "load=50%/year"]).after(scenario, 12)

    tables = later.database.tables
    assert (tables["sales"].size_bytes, tables["sales"].rows, tables["other"].size_bytes) == (
        20 * 2**30,
        2e8,
        4 * 2**30,
    )
    assert later.statements["total"].plan[0].operation.cpu_time_s == 200
    assert later.workload["report"].sessions == 15


@pytest.mark.parametrize("text", ["3%", "3/month", "900%/month", "-100%/year", "sale=3%/month", "load=3%/month"])
def test_growth_that_makes_no_sense_is_refused(scan, text):
    with pytest.raises(InputError, match="--growth"):
        read_growth(scan(), [text])


def test_a_forecast_finds_the_miss_the_end_of_space_and_the_upgrade(scan):
    scenario = scan({DEADLINE: "42.5 s"})
    found = forecast(scenario, read_growth(scenario, ["10%/month"]), 30, Executor())

    # 25 s x 1.1^m passes 42.5 s at m = 5.6; 10.74 GB x 1.1^m passes 100 GB at 23.4; twice the cores adds 7.3.
    months = {event.check: event.month for event in found.events}
    assert (months["report", "deadline"], months[SPACE]) == (6, 24)
    best = found.upgrades[0]
    assert (merged(best.changes), best.month, best.extra_cost) == (
        {"hardware.cpu.cores": "8", "statements.total.dop": "8"},
        13,
        4000,
    )


def test_a_forecast_buys_nothing_that_a_free_change_does(scan):
    # 50 s at DOP 2 passes 60 s at m = 1.9, and 25 s at DOP 4 at m = 9.2.
    scenario = scan({DEADLINE: "60 s", "dop": 2})
    found = forecast(scenario, read_growth(scenario, ["10%/month"]), 8, Executor())

    best = found.upgrades[0]
    assert (best.is_free, merged(best.changes), best.month) == (True, {"statements.total.dop": "4"}, None)


def test_hours_of_waiting_for_the_night_hide_no_upgrade(scan):
    # Two scans of 25 s have the 90 s from 23:00. Twice the cores put 1.1^m = 1.8 off from m = 6.2 to 13.4.
    jobs = {"workload.first": {"statement": "total", "start": "23:00"}, "workload.report.after": "first"}
    scenario = scan(jobs | {DEADLINE: "90 s"})
    found = forecast(scenario, read_growth(scenario, ["10%/month"]), 20, Executor())

    assert (found.first.month, found.upgrades[0].month) == (7, 14)


def test_space_is_first_sought_in_the_tablespace_and_then_bought(scan):
    # 10.74 GB x 1.5^m passes 20 GiB at m = 1.7, one disk of 100 GB at 5.5, and two at 7.2.
    scenario = scan({DEADLINE: "9 h", "database.tablespaces.users.size": "20G"})
    found = forecast(scenario, read_growth(scenario, ["50%/month"]), 12, Executor())

    assert found.first.month == 2
    assert [(upgrade.month, upgrade.extra_cost) for upgrade in found.upgrades] == [(8, 100), (6, 0)]


def test_headroom_in_sessions_and_in_data(scan):
    scenario = scan({DEADLINE: "90 s"})
    sessions, data = headroom(scenario, dimensions(scenario), Executor())

    assert (sessions.most, sessions.first_miss) == (3, 4)  # 25 s each
    assert data.most == pytest.approx(10 * 2**30 * 90 / 25, rel=0.05)
    assert data.first_miss == pytest.approx(1.02 * data.most)


def test_headroom_is_below_today_if_today_misses(scan):
    scenario = scan({DEADLINE: "60 s", "workload.report.sessions": 4})
    (room,) = headroom(scenario, dimensions(scenario, ["report"]), Executor())

    assert (room.most, room.first_miss) == (2, 3)


def test_the_steps_of_a_batch_grow_only_with_their_data(scan):
    scenario = scan({"workload.next": {"statement": "total", "after": "report"}})
    assert [dimension.name for dimension in dimensions(scenario)] == ["data"]


def test_headroom_needs_something_to_grow(scan):
    recovery = {"workload": None, "statements.total.plan": [{"recover": {"redo": "100M"}}], "database.tables": None}
    with pytest.raises(InputError, match="nothing to have more of"):
        dimensions(scan(recovery))


def test_totals_grow_with_the_data_but_for_the_lookups_of_a_users_call(scan):
    totals = {"table": "sales", "cpu_time": "4 s", "lookups": {"count": 29}, "reads": {"count": 10}}
    batch = scan({"statements.total.plan": [{"totals": totals}]})
    call = scan({"statements.total.plan": [{"totals": totals}], "workload.report.think_time": "1 s"})
    grown = [scaled(each, {"sales": 2}, {}).statements["total"].plan[0].operation for each in (batch, call)]
    assert [(each.lookups.count, each.reads.count, each.cpu_time_s) for each in grown] == [(58, 20, 8), (29, 20, 5)]
