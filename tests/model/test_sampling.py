"""The default mode against the exact one, and what sampling must keep."""

import math
from random import Random
from statistics import fmean

import pytest
import simpy

from pqsim.model.run import Run
from pqsim.model.sampling import Clock, Deck
from pqsim.model.simulation import exact_s, simulate
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario

GIB = 2**30
SPINDLE = {"capacity": "200 TB", "rpm": 15000, "average_seek": "3.5 ms", "transfer_rate": "180 MB/s"}
SCAN = {"dop": 8, "plan": [{"scan": "large"}, "aggregate"]}
SORT = {"dop": 4, "plan": [{"scan": {"table": "large", "selectivity": 0.2}}, "sort"]}
JOIN = {"dop": 6, "plan": [{"scan": "large"}, {"hash_join": {"build": [{"scan": "small"}]}}, "aggregate"]}
SMALL = {"dop": 4, "plan": [{"scan": "small"}, "aggregate"]}
LOOKUP = {"plan": [{"index_lookup": {"table": "large", "rows": 2}}]}


def scenario(statements, size_gib=30, striping="os", workload=None):
    return Scenario.model_validate(
        {
            "hardware": {"cpu": {"cores": 8}, "storage": {"array": {"disks": 8, "disk": SPINDLE}}},
            "database": {
                "parameters": {"pga_aggregate_target": "1G"},
                "tablespaces": {"users": {"striping": striping}, "temp": {"temp": True}},
                "tables": {"large": {"size": size_gib * GIB}, "small": {"size": "200M"}},
            },
            "statements": statements,
            "workload": workload or {},
        }
    )


def test_a_sleeper_wakes_at_the_true_time_however_the_pace_changes():
    env = simpy.Environment()
    clock = Clock(env)
    alarm = clock.sleep(100)
    env.run(10)  # 10 true seconds
    clock.set_pace(40)
    env.run(11)  # 40 more
    clock.set_pace(5)
    env.run(alarm)  # the last 50 take 10
    assert (clock.now_s(), env.now) == pytest.approx((100, 21))


def test_a_deck_deals_once_from_each_stratum():
    deck = Deck(Random(0))
    deck.size = 10
    assert sorted(int(10 * deck.draw()) for _ in range(10)) == list(range(10))


@pytest.mark.parametrize(
    ("statement", "striping"), [(SCAN, "none"), (SCAN, "oracle"), (SCAN, "os"), (SORT, "both"), (JOIN, "asm")]
)
def test_a_sample_agrees_with_every_request(statement, striping):
    case = scenario({"q": statement}, striping=striping)
    sampled, exact = simulate(case), simulate(case, exact=True)
    assert not sampled.exact
    assert sampled.elapsed_s == pytest.approx(exact.elapsed_s, rel=0.05)
    assert sampled.bottleneck == exact.bottleneck
    for measure in "read_bytes", "temp_written_bytes", "temp_read_bytes":
        assert getattr(sampled.executions[0], measure) == pytest.approx(getattr(exact.executions[0], measure), rel=1e-6)


def test_many_sessions_on_full_disks_keep_them_full():
    """A disk with twenty streams never idles, so the run takes as long as its busiest disk works."""
    result = simulate(scenario({"q": SCAN}, size_gib=100, workload={"q": {"statement": "q", "sessions": 20}}))
    assert max(device.utilization for device in result.devices if device.kind == "disk") > 0.98


def test_a_scenario_too_small_to_sample_gets_the_exact_answer():
    case = scenario({"q": SCAN}, size_gib=1)
    assert simulate(case, seed=3).elapsed_s == simulate(case, seed=3, exact=True).elapsed_s


@pytest.mark.parametrize("statement", [SCAN, JOIN])
def test_effort_does_not_grow_with_the_data(statement):
    small, large = (Run(Site(scenario({"q": statement}, size_gib)), "0", 100).bursts for size_gib in (500, 50_000))
    assert large < 1.2 * small


def test_a_small_statement_after_a_huge_one_is_still_measured_closely():
    after = simulate(scenario({"huge": SCAN, "small": SMALL}, size_gib=10_000)).executions[1].elapsed_s
    alone = [simulate(scenario({"small": SMALL}), seed, exact=True).elapsed_s for seed in range(5)]
    assert after == pytest.approx(fmean(alone), rel=0.15)


def test_waiting_for_the_clock_adds_no_uncertainty():
    def chain(start_h):
        first = {"statement": "q", "start": f"{start_h} h"}
        second = {"statement": "q", "after": ["first"], "deadline": f"{start_h + 1} h"}
        return simulate(scenario({"q": SCAN}, size_gib=300, workload={"first": first, "second": second}))

    at_once, at_night = chain(0), chain(22)
    assert at_night.sampled_share == pytest.approx(at_once.sampled_share, rel=0.2)
    for result in at_once, at_night:
        running_s = result.elapsed_s - result.jobs[0].start_s
        assert 0 < result.uncertainty_s < 0.05 * running_s
        assert 0 < result.targets[0].uncertainty < 0.05 * running_s


def test_a_thinned_job_offers_its_true_load():
    workload = {"calls": {"statement": "lookup", "arrivals": "100/s", "duration": "10 h"}}
    result = simulate(scenario({"lookup": LOOKUP}, size_gib=3000, workload=workload))
    assert len(result.executions) < 20_000
    assert result.jobs[0].executions == pytest.approx(100 * 36_000, rel=0.02)
    assert sum(d.requests for d in result.devices if d.kind == "disk") == pytest.approx(2 * 100 * 36_000, rel=0.02)


@pytest.mark.parametrize(("sessions", "think_s"), [(20, 1), (400, 20), (5000, 300)])
def test_thinking_sessions_keep_to_the_response_time_law(sessions, think_s):
    users = {"statement": "q", "sessions": sessions, "think_time": f"{think_s} s", "duration": "1 h"}
    result = simulate(scenario({"q": LOOKUP}, workload={"users": users | {"target": {"throughput": "1/s"}}}))
    (job,), (target,) = result.jobs, result.targets
    assert target.uncertainty < 0.1 * target.actual
    assert job.throughput_per_s == pytest.approx(sessions / (think_s + job.mean_s), abs=1.5 * target.uncertainty)


def test_thinking_sessions_end_with_the_unluckiest_of_them():
    """Each pauses for Gamma(25) x 10 s. The longest of 400 such sums is 38 to 49 pauses, 19 times in 20."""
    users = {"statement": "q", "sessions": 400, "think_time": "10 s", "repeat": 25}
    run = Run(Site(scenario({"q": LOOKUP}, workload={"users": users})), "0", 54)
    assert not run.is_exact
    assert sum(e.weight for e in run.recorder.executions["users"]) == pytest.approx(10_000, rel=0.01)
    assert 380 < run.elapsed_s < 490


def test_jobs_that_are_thinned_unlike_each_offer_their_true_load():
    """On a machine that is mostly idle. Each call takes 0.1 s of one of 8 cores."""
    call = {"plan": [{"index_lookup": {"table": "small", "rows": 1, "cpu_time": "0.1 s"}}]}
    rates = {"rare": 0.05, "some": 0.5, "many": 5}
    workload = {name: {"statement": "q", "arrivals": f"{rate}/s", "duration": "8 h"} for name, rate in rates.items()}
    result = simulate(scenario({"q": call}, workload=workload))
    assert {job.name: job.throughput_per_s for job in result.jobs} == pytest.approx(rates, rel=0.08)
    assert result.devices[0].utilization == pytest.approx(5.55 * 0.1 / 8, rel=0.08)


def test_a_thinned_job_ends_after_its_repeats():
    # One session: 50,000 executions, each after 10 ms of thought.
    workload = {"calls": {"statement": "lookup", "repeat": 50_000, "think_time": "10 ms"}}
    result = simulate(scenario({"lookup": LOOKUP}, workload=workload))
    assert result.jobs[0].executions == pytest.approx(50_000, abs=1)
    assert result.elapsed_s == pytest.approx(50_000 * (0.01 + result.jobs[0].mean_s), rel=0.03)


def test_lookups_beside_a_scan_agree_with_every_request():
    workload = {"scan": {"statement": "scan"}, "calls": {"statement": "lookup", "arrivals": "150/s"}}
    case = scenario({"scan": SCAN, "lookup": LOOKUP}, size_gib=60, workload=workload)
    sampled, exact = simulate(case), simulate(case, exact=True)
    assert max(execution.weight for execution in sampled.executions) > 1
    assert [job.mean_s for job in sampled.jobs] == pytest.approx([job.mean_s for job in exact.jobs], rel=0.07)


def test_rare_lookups_slow_a_serial_scan_by_only_their_own_seeks():
    """Each of two lookups a second can cost it a read and a seek back, or some 20 ms: 4% at most."""
    statements = {"scan": SCAN | {"dop": 1}, "lookup": {"plan": [{"index_lookup": {"table": "large", "rows": 1}}]}}
    workload = {"scan": {"statement": "scan"}}
    alone = simulate(scenario(statements, 3000, workload=workload))
    workload["calls"] = {"statement": "lookup", "arrivals": "2/s"}
    beside = simulate(scenario(statements, 3000, workload=workload))
    assert beside.jobs[0].mean_s == pytest.approx(1.02 * alone.elapsed_s, rel=0.03)


def test_a_sample_that_left_nothing_out_is_exact():
    """The statement's one read holds the pace at 1 from start to end, however many calls there are to thin."""
    computing = {"plan": [{"index_lookup": {"table": "small", "rows": 1, "cpu_time": "10 s"}}]}
    workload = {"long": {"statement": "computing"}, "calls": {"statement": "lookup", "arrivals": "100/s"}}
    run = Run(Site(scenario({"computing": computing, "lookup": LOOKUP}, workload=workload)), "0", 18)
    assert {execution.weight for execution in run.recorder.executions["calls"]} == {1}
    assert run.is_exact


def test_calls_that_are_held_back_from_thinning_warm_the_cache_at_their_true_rate():
    computing = {"plan": [{"index_lookup": {"table": "large", "rows": 1, "cpu_time": "20 s"}}]}
    call = {"plan": [{"index_lookup": {"table": "small", "rows": 2}}]}
    workload = {"long": {"statement": "computing"}, "calls": {"statement": "call", "arrivals": "100/s"}}
    run = Run(Site(scenario({"computing": computing, "call": call}, workload=workload)), "0", 18)
    blocks, draws = 200 * 2**20 / 8192, 20 * 100 * 2
    distinct = blocks * -math.expm1(-draws / blocks)
    assert sum(disk.requests for disk in run.database.machine.disks) == pytest.approx(distinct, rel=0.07)


def test_a_swamped_job_runs_to_its_horizon_and_refuses_the_excess():
    # Eight disks manage about 1,500 random reads a second, and this asks for 20,000.
    workload = {"calls": {"statement": "lookup", "arrivals": "10000/s", "window": "08:00-18:00"}}
    result = simulate(scenario({"lookup": LOOKUP}, workload=workload))
    assert result.jobs[0].overloaded
    assert result.elapsed_s == pytest.approx(18 * 3600)
    assert result.jobs[0].failed > 0.8 * result.jobs[0].executions
    assert {execution.status for execution in result.executions} == {"done", "ORA-00020", "unfinished"}


def test_an_exact_run_samples_nothing_however_often_a_job_repeats():
    workload = {"often": {"statement": "small", "repeat": 30}}
    case = override(scenario({"small": SMALL}, workload=workload), {"database.tables.small.size": "1G"})
    result = simulate(case, exact=True)
    assert (result.exact, result.sampled_share) == (True, 1)


def test_a_sample_does_not_visit_every_partition():
    scan = {"dop": 8, "plan": [{"scan": {"table": "large", "granules": "partition"}}, "aggregate"]}
    case = override(scenario({"q": scan}, size_gib=40), {"database.tables.large.partitions": 5120})
    assert Run(Site(case), "0", 50).bursts < 2000
    assert simulate(case).elapsed_s == pytest.approx(simulate(case, exact=True).elapsed_s, rel=0.05)


def test_many_jobs_share_one_sample():
    def bursts(jobs):
        job = {"statement": "small", "arrivals": "100/d", "duration": "24 h"}
        case = scenario({"small": SMALL}, workload={f"job{number}": job for number in range(jobs)})
        return Run(Site(case), "0", 18).bursts

    assert bursts(20) < 3 * bursts(4)


def test_many_jobs_that_run_once_share_one_sample_and_a_long_one_keeps_its_own():
    def case(jobs):
        workload = {f"job{number}": {"statement": "brief", "start": f"{number} h"} for number in range(1, jobs)}
        statements = {"brief": {"dop": 2, "plan": [{"scan": "small"}, "aggregate"]}, "long": SCAN}
        many = scenario(statements, size_gib=3000, workload={"long": {"statement": "long"}} | workload)
        return Site(override(many, {"database.tables.small.size": "20G"}))

    few, many = (Run(site, "0", 54, Run(site, "0", 18)) for site in (case(5), case(40)))
    assert many.bursts < 3 * few.bursts
    assert many.longest[0].steps == pytest.approx(few.longest[0].steps, rel=0.2)


def test_the_time_foreseen_for_an_exact_run_follows_its_requests():
    small, large = (exact_s(scenario({"q": SCAN}, size_gib)) for size_gib in (100, 10_000))
    assert large == pytest.approx(100 * small, rel=0.05)


def test_an_exact_run_past_the_limit_is_refused_before_it_starts():
    lookups = {"calls": {"statement": "lookup", "arrivals": "500/s", "duration": "365 d"}}
    with pytest.raises(InputError, match="the limit is 2 billion"):
        simulate(scenario({"lookup": LOOKUP}, workload=lookups), exact=True)


def test_a_workload_too_large_even_to_sample_is_refused_before_it_starts():
    long = {"plan": [{"scan": "large"}] + ["sort"] * 30}
    with pytest.raises(InputError, match="even a sample"):
        simulate(scenario({"long": long}, workload={"all": {"statement": "long", "sessions": 100_000}}))


def test_extra_threads_cannot_get_more_through_a_full_memory_bus():
    # Eight cores would ask twice what the bus can carry, so no more than four cores' worth of work gets done.
    cpu = {"hardware.cpu": {"threads_per_core": 2, "thread_yield": 0.5, "memory_bus_load": 2}}
    work = {"dop": 16, "plan": [{"scan": {"table": "large", "cpu_time": "4000 s"}}, "aggregate"]}
    assert 1000 <= simulate(override(scenario({"q": work}), cpu)).elapsed_s < 1100


def test_a_sample_loads_a_wide_stripe_set_evenly():
    wide = {"dop": 160, "hardware.cpu.cores": 160, "hardware.storage.array.disks": 240}
    case = override(scenario({"scan": SCAN}, size_gib=100, striping="asm"), wide)
    requests = [disk.requests for disk in Run(Site(case), "0", lots=54).database.machine.disks]
    # In truth each has as many. Were its 70 or so sampled reads left to chance, the busiest would have 30% more.
    assert max(requests) < 1.15 * fmean(requests)
