"""Burst credits and the caps of a cloud volume, against times worked by hand."""

import pytest
from pytest import approx

from pqsim.model.hardware.metered import Meter, TokenBucket
from pqsim.spec.hardware import Burst, Metered
from tests.model.cases import KB


def bursting(credits=1):
    """100 a second, or 400 for 10 s, which takes 3,000 credits."""
    return TokenBucket(100, 400, Burst.model_validate({"duration": "10 s", "credits": credits}))


def drain(bucket, amount, now_s=0):
    """Spends it one at a time with no pause, and returns when that ends."""
    for _ in range(amount):
        now_s += bucket.spend(1, now_s)
    return now_s


def test_a_bucket_with_no_burst_saves_nothing():
    bucket = TokenBucket(100, None, None)
    assert [bucket.spend(50, 0), bucket.spend(50, 1000)] == [0.5, 0.5]
    assert (bucket.spent, bucket.ran_out_at_s) == (100, None)


@pytest.mark.parametrize(("credits", "burst_s"), [(1, 10), (0.5, 5), (0, 0)])
def test_a_burst_lasts_as_long_as_its_credits(credits, burst_s):
    bucket = bursting(credits)
    assert drain(bucket, 6000) == approx(burst_s + (6000 - 400 * burst_s) / 100, abs=0.02)
    assert bucket.ran_out_at_s == approx(burst_s, abs=0.02)


@pytest.mark.parametrize(("idle_s", "burst_s"), [(6, 2), (30, 10), (1000, 10)])
def test_credits_come_back_at_the_baseline_until_the_bucket_is_full(idle_s, burst_s):
    bucket = bursting()
    start_s = drain(bucket, 5000) + idle_s
    assert drain(bucket, 5000, start_s) - start_s == approx(burst_s + (5000 - 400 * burst_s) / 100, abs=0.02)
    assert bucket.ran_out_at_s == approx(10, abs=0.02)


def test_nothing_is_earned_before_the_first_request():
    assert bursting(credits=0).spend(100, 3600) == approx(1)


def test_a_request_bursts_for_the_part_that_credits_cover():
    assert bursting().spend(3500, 0) == approx(3000 / 400 + 500 / 100)


def test_what_is_earned_while_a_request_waits_is_not_spent_twice():
    bucket = bursting(credits=0)
    assert [bucket.spend(500, 0), bucket.spend(500, 5)] == approx([5, 5])


def test_use_at_the_baseline_never_runs_out():
    bucket = bursting()
    assert [bucket.spend(100, now_s) for now_s in range(100)] == approx([0.25] * 100)
    assert (bucket.lowest, bucket.ran_out_at_s) == (2900, None)


@pytest.mark.parametrize(("size_bytes", "ios"), [(8 * KB, 1), (256 * KB, 1), (257 * KB, 2), (1024 * KB, 4)])
def test_a_large_request_counts_as_several(size_bytes, ios):
    meter = Meter(Metered.model_validate({"io_size": "256k"}), 1e12, 100)
    assert meter.charge(0, size_bytes, requests=3) == approx(3 * ios / 100)


@pytest.mark.parametrize(("size_bytes", "time_s"), [(1000, 0.01), (50_000, 0.05)])
def test_the_tighter_cap_sets_the_time(size_bytes, time_s):
    assert Meter(Metered(), 1e6, 100).charge(0, size_bytes) == approx(time_s)
