"""Caps, I/O accounting and burst credits, against times worked out by hand."""

import pytest

import pqsim
from pqsim.spec.bundled import ROOT
from pqsim.spec.loading import variant

CAPS, CREDITS = (ROOT / "configs" / "situations" / f"{name}.yaml" for name in ("cloud-caps", "burst-credits"))
MIB, GIB, TIB = 2**20, 2**30, 2**40
BURSTING = {
    "hardware.storage.ebs.disk": {
        "transfer_rate": "100 MiB/s",
        "burst": {"rate": "400 MiB/s", "duration": "20 s"},
    },
    "database.tables.sales.size": "16000M",
    "database.parameters.parallel_min_servers": 16,
}


def causes(result):
    return {finding.cause for finding in result.findings}


@pytest.mark.parametrize(
    ("name", "bytes_per_s", "named"),
    [
        (None, 3000 * 256 * 1024, {"volume_cap", "io_size"}),
        ("faster-cpus", 3000 * 256 * 1024, {"volume_cap", "io_size"}),
        ("more-iops", 1000 * MIB, {"volume_cap"}),
        ("eight-volumes", 2500e6, {"instance_cap"}),
    ],
)
def test_caps_hold_a_scan_back(name, bytes_per_s, named):
    scenario = pqsim.load(CAPS)
    result = pqsim.simulate(variant(scenario, name) if name else scenario)
    assert result.elapsed_s == pytest.approx(500 * GIB / bytes_per_s, rel=0.02)
    assert causes(result) & {"volume_cap", "io_size", "instance_cap"} == named


@pytest.mark.parametrize(
    ("name", "elapsed_s", "named"),
    [
        (None, 1800 + (3 * TIB - 1800 * 1250e6) / 312.5e6, {"burst_credits"}),
        ("short-load", TIB / 1250e6, {"bursting"}),
        ("larger-instance", 3 * TIB / 1250e6, set()),
    ],
)
def test_a_load_runs_well_and_then_crawls(name, elapsed_s, named):
    scenario = pqsim.load(CREDITS)
    result = pqsim.simulate(variant(scenario, name) if name else scenario)
    assert result.elapsed_s == pytest.approx(elapsed_s, rel=0.03)
    assert causes(result) & {"burst_credits", "bursting"} == named


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("credits", "elapsed_s"), [("100%", 20 + 80), ("50%", 10 + 120), ("0%", 160)])
def test_a_scan_bursts_until_its_credits_run_out(exact, credits, elapsed_s):
    settings = BURSTING | {"hardware.storage.ebs.disk.burst.credits": credits, "variants": None}
    result = pqsim.simulate(pqsim.load(CAPS, overrides=settings), exact=exact)
    assert result.elapsed_s == pytest.approx(elapsed_s, rel=0.02)


@pytest.mark.parametrize("exact", [False, True])
def test_credits_come_back_while_idle(exact):
    # The first scan ends at 100 s with nothing left. 30 s earn 3,000 MiB, which last the second scan 10 s.
    jobs = {"first": {"statement": "total"}, "second": {"statement": "total", "start": "130 s"}}
    scenario = pqsim.load(CAPS, overrides=BURSTING | {"workload": jobs, "variants": None})
    assert pqsim.simulate(scenario, exact=exact).jobs[1].mean_s == pytest.approx(10 + 120, rel=0.02)


@pytest.mark.parametrize(
    ("disk", "message"),
    [
        ({"burst": {"duration": "1 h"}}, "needs a 'rate'"),
        ({"burst": {"duration": "1 h", "rate": "1 MB/s"}}, "below the baseline"),
        ({"write_iops": 100}, "share a volume's caps"),
    ],
)
def test_caps_must_make_sense(disk, message):
    with pytest.raises(pqsim.InputError, match=message):
        pqsim.load(CAPS, overrides={"hardware.storage.ebs.disk": disk})
