"""How jobs are classified."""

import pytest

from pqsim.spec.workload import Job


@pytest.mark.parametrize(
    ("keys", "pacing", "ending", "is_batch"),
    [
        ({}, "back_to_back", "count", True),
        ({"duration": "1 h", "repeat": 5}, "back_to_back", "clock", False),
        ({"think_time": "0 s"}, "think_time", "other_jobs", False),
        ({"think_time": "1 s", "repeat": 5}, "think_time", "count", True),
        ({"arrivals": "1/s", "repeat": 5}, "arrivals", "count", False),
        ({"every": "1 h", "window": "08:00-18:00"}, "schedule", "clock", False),
        ({"statement": None, "background": {"cpu": "10%"}}, "background", "other_jobs", False),
    ],
)
def test_a_job_has_a_pacing_and_an_ending(keys, pacing, ending, is_batch):
    job = Job.model_validate({"statement": "q"} | keys)
    assert (job.pacing, job.ending, job.is_batch) == (pacing, ending, is_batch)
