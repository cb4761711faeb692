import pytest

import pqsim


def test_each_kind_of_target_has_its_margin(scan):
    changes = {"workload.report.target": {"throughput": "3/min"}, "max_utilization": {"cpu": "80%", "disk": "86%"}}
    targets = {target.measure: target for target in pqsim.simulate(scan(changes)).targets}

    # 25 s, with the cores full and the disk busy for 10.7 s of it.
    expected = {"deadline": 1 - 25 / 40, "throughput": 2.4 / 3 - 1, "cpu utilization": -0.25, "disk utilization": 0.5}
    assert {name: target.margin for name, target in targets.items()} == pytest.approx(expected, abs=0.04)
    assert {name for name, target in targets.items() if target.met} == {"deadline", "disk utilization"}
