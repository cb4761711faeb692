"""The search alone, on made-up results whose first miss is known. Each step is 2% larger than the last."""

import math
from types import SimpleNamespace

import pytest

from pqsim.studies.capacity import steps
from pqsim.studies.capacity.steps import Steps
from pqsim.studies.capacity.threshold_search import ThresholdSearch

END = 230
SHAPES = {
    "in step with the data": lambda step: 0.3 * 1.02**step,
    "a queue": lambda step: 0.1 / (1 - 0.2 * 1.02**step) if step < 81 else math.inf,
    "a cliff after a plateau near the limit": lambda step: 0.95 if step < 47 else 5,
    "a cliff that only just misses": lambda step: 0.1 if step < 25 else 1.01,
    "an error": lambda step: 0.5 if step < 30 else math.inf,
    "noise under the limit": lambda step: 0.9 + 0.01 * (step * 7 % 5),
    "a miss in the first stride, which a higher DOP ends": lambda step: 0.85 * 1.02**step / (2 if step > 12 else 1),
    "a miss that comes and goes after a fall": lambda step: 0.4 * 1.02**step / 1.5 ** ((step > 30) + 4 * (step > 68)),
}


def gauge(trial, doubt):
    return trial.share + doubt * trial.uncertainty


@pytest.fixture
def searched(monkeypatch):
    def search(shape, uncertainty=0.01, thorough=False):
        def tried(cached, numbers):
            return [SimpleNamespace(is_costly=False, share=shape(step), uncertainty=uncertainty) for step in numbers]

        monkeypatch.setattr(steps, "tried", tried)
        found = ThresholdSearch(Steps(lambda step: step, [step * math.log(1.02) for step in range(END + 1)], None))
        found.find([gauge], 0, END, thorough)
        return found

    return search


@pytest.mark.parametrize("thorough", [False, True])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_first_miss_is_found_in_few_steps(searched, shape, thorough):
    search = searched(shape, thorough=thorough)

    assert search.first(gauge) == next((step for step in range(END + 1) if shape(step) > 1), None)
    assert len(search.trials) < END / 10


def test_a_thorough_search_finds_a_miss_that_goes_away_for_two_steps(searched):
    search = searched(lambda step: {58: 1.01, 59: 0.99, 60: 0.99}.get(step, 0.3 * 1.02**step), thorough=True)
    assert search.first(gauge) == 58


def test_the_range_is_read_off_the_curve(searched):
    # 0.3 x 1.02^n passes 0.9, 1 and 1.1 at n = 55.5, 60.8 and 65.6.
    search = searched(SHAPES["in step with the data"], uncertainty=0.1)

    assert search.crossing(gauge, 0, END) == pytest.approx((61, 56, 66), abs=1)
    assert list(search.trials) == [0, 23, 46, 61]  # 1.02^23 is the last under 1.6


@pytest.mark.parametrize(("uncertainty", "earliest"), [(0.5, 60), (0.02, 23)])
def test_a_close_call_counts_unless_a_larger_step_shows_it_to_be_noise(searched, uncertainty, earliest):
    # 0.3 x 1.02^n is 0.75 at n = 46, which rules out a miss at 23 unless the curve fell. It passes 0.98 at n = 59.8.
    search = searched(SHAPES["in step with the data"], uncertainty=0.02)
    search.trials[23].share = 0.99
    search.trials[23].uncertainty = uncertainty

    assert search.crossing(gauge, 0, END).earliest == earliest
