import pytest

from pqsim.model.simulation import simulate
from pqsim.spec.scenario import Scenario


@pytest.mark.parametrize(("striping", "reads"), [("oracle", [0, 0, 0, 2000]), ("os", [500] * 4)])
def test_the_latest_rows_lie_on_the_last_datafile_unless_the_os_stripes_them(striping, reads):
    scenario = {
        "hardware": {"storage": {"array": {"disks": 4, "disk": {"transfer_rate": "1 GB/s"}}}},
        "database": {"tablespaces": {"users": {"striping": striping}}, "tables": {"sales": {"size": "400G"}}},
        "statements": {"q": {"plan": [{"index_lookup": {"table": "sales", "rows": 2000, "latest": "20%"}}]}},
    }
    result = simulate(Scenario.model_validate(scenario), exact=True)
    # Four standard deviations of a binomial count.
    assert [device.requests for device in result.devices if device.kind == "disk"] == pytest.approx(reads, abs=80)
