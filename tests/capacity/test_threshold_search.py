"""The search alone, on made-up results whose first miss is known."""

from types import SimpleNamespace

import pytest

from pqsim.model.result import Target
from pqsim.studies.capacity import threshold_search
from pqsim.studies.capacity.threshold_search import ThresholdSearch

STRIDE, END = 24, 230
SHAPES = {
    "in step with the data": lambda step: 0.3 * 1.02**step,
    "a queue": lambda step: 0.1 / (1 - 0.2 * 1.02**step) if step < 81 else float("inf"),
    "a cliff after a plateau near the limit": lambda step: 0.95 if step < 47 else 5,
    "a cliff that only just misses": lambda step: 0.1 if step < 25 else 1.01,
    "an error": lambda step: 0.5 if step < 30 else float("inf"),
    "a miss that goes away for two steps": lambda step: {58: 1.01, 59: 0.99, 60: 0.99}.get(step, 0.3 * 1.02**step),
    "noise under the limit": lambda step: 0.9 + 0.01 * (step * 7 % 5),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_the_first_miss_is_found_in_few_steps(monkeypatch, shape):
    def trial(step):
        share = shape(step)
        return SimpleNamespace(share=share, targets=[Target("job", "mean", "s", 1, share, 0.01, 1 - share, share <= 1)])

    def gauge(trial):
        return trial.share

    monkeypatch.setattr(threshold_search, "tried", lambda cached, steps: [trial(step) for step in steps])
    search = ThresholdSearch(lambda step: step, lambda step: step + STRIDE, None)
    search.find([gauge], 0, END)

    assert search.first(gauge) == next((step for step in range(END + 1) if shape(step) > 1), None)
    assert len(search.trials) < END / 10
