"""Intervals on independent times, whose true figures are known."""

import math

import numpy as np
import pytest
from pytest import approx

from pqsim.model.summary.intervals import Batches
from pqsim.model.workload.times import ITSELF, Times

SPAN_S = 1200
TRIALS = 300


def times(starts_s, elapsed_s):
    zeros, ones = np.zeros(len(starts_s)), np.ones(len(starts_s))
    return Times(zeros, starts_s, elapsed_s, zeros, ones, ones, ones, ITSELF * ones, zeros)


def poisson_batches(rng, runs, per_s):
    """Poisson arrivals, each of which takes an exponential time with a mean of 1 s."""
    counts = rng.poisson(per_s * SPAN_S, runs)
    each = [times(np.sort(rng.uniform(0, SPAN_S, count)), rng.exponential(1, count)) for count in counts]
    return Batches(each, [(0, SPAN_S)] * runs, is_random=True)


@pytest.mark.parametrize("runs", [1, 3, 12])
def test_intervals_hold_the_truth_and_are_no_wider_than_theory_needs(runs):
    """Of 300 intervals at 95%, fewer than 90% hold it once in several thousand times."""
    rng = np.random.default_rng(0)
    count = 2400
    per_s = count / runs / SPAN_S
    # Each figure's true value and standard error. A quantile's error is sqrt(p (1 - p) / n) over the density there.
    truths = {"throughput": (per_s, per_s / math.sqrt(count)), "mean": (1, 1 / math.sqrt(count))}
    truths |= {p: (-math.log(1 - p), math.sqrt(p / (1 - p) / count)) for p in (0.5, 0.95, 0.99)}
    trials = [poisson_batches(rng, runs, per_s) for _ in range(TRIALS)]
    found = np.array([[each.throughput_per_s(), each.mean_s(), *each.percentiles_s()] for each in trials])
    for number, (figure, (truth, error)) in enumerate(truths.items()):
        values, margins = found[:, number].T
        assert np.mean(abs(values - truth) <= margins) >= 0.9, figure
        assert np.median(margins) < 1.6 * 1.96 * error, figure


def test_a_change_of_load_that_every_run_has_is_not_taken_for_chance():
    """Times climb from 1 s to 2 s. Were the twelve batches taken as independent, the margin would be 0.19 s."""
    starts_s = np.arange(SPAN_S) + 0.5
    mean_s = Batches([times(starts_s, 1 + starts_s / SPAN_S)], [(0, SPAN_S)], is_random=True).mean_s()
    assert mean_s.value == approx(1.5)
    assert mean_s.margin < 0.05


def test_a_workload_with_no_chance_in_it_has_plain_figures():
    batches = Batches([times(np.arange(100.0), np.arange(1.0, 101))], [(0, 200)], is_random=False)
    assert batches.mean_s() == approx((50.5, 0))
    assert batches.throughput_per_s() == (0.5, 0)
    assert batches.percentiles_s() == [(50, 0), (95, 0), (99, 0)]
