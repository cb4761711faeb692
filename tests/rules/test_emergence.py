"""A rule's effect comes from a mechanism: take the cause out of the scenario, and the effect goes."""

from dataclasses import replace

import pytest

from pqsim.spec.loading import override
from pqsim.studies.rules.rule import load_rule
from pqsim.studies.rules.scorecard import judge, lay_out
from pqsim.studies.running.executor import Executor

NO_SEEKS = {"hardware.storage.data.disk": {"part": "pm9a3", "transfer_rate": "6.8 MB/s"}}


def fast(group):
    return {f"hardware.storage.{group}.disk": {"part": "pm9a3"}, f"hardware.storage.{group}.controller": None}


# The rule, its test's number, its case, and what removes the cause.
CAUSES = [
    ("one-after-another", 0, "scans", NO_SEEKS),
    ("scaling-is-not-linear", 0, "a scan", fast("data") | {"hardware.cpu.memory_bus_load": 0}),
    (
        "small-work-stays-serial",
        0,
        "30 ms of work",
        fast("data") | {"costs": {"server_start": 0, "enlist_server": 0, "server_parse": 0}},
    ),
    ("must-stripe", 0, "", NO_SEEKS),
    ("spread-controllers", 0, "8 disks", {"hardware.storage.data.controller": None}),
    ("few-large-extents", 0, "", {"costs.extent": 0}),
    ("sort-area-paging", 0, "", {"hardware.memory": "64G"}),
    ("in-memory-px", 0, "", {"database.parameters.sga_target": "1G"}),
    ("downgrade-spills", 2, "", {"database.parameters._smm_max_size": 1048576}),
    ("partition-granule-skew", 0, "", {"hardware.cpu.cores": 1}),
    ("held-cursors", 0, "", {"database.parameters.parallel_max_servers": 100}),
    ("min-servers-idle-time", 0, "", {"costs.server_start": 0}),
    ("force-local", 0, "", {"hardware.cpu.cores": 64}),
    ("parallel-index-build", 0, "", fast("log")),
    ("parallel-load", 0, "", fast("data")),
]


@pytest.mark.parametrize(("name", "number", "case", "removal"), CAUSES, ids=[cause[0] for cause in CAUSES])
def test_without_its_cause_the_effect_goes(name, number, case, removal):
    rule = load_rule(name)
    test = rule.design.tests[number]
    trial = lay_out(replace(rule, design=rule.design.model_copy(update={"tests": (test,)})))[0]
    points = [point for point in trial.points if point.case == case and point.name in test.of + test.over]
    cured = [replace(point, scenario=override(point.scenario, removal)) for point in points]

    judged = judge([replace(trial, points=points), replace(trial, points=cured)], Executor())
    (before,), (after,) = (each.checks for each in judged)

    assert before.passed
    assert not after.passed
    assert not after.has_no_value
