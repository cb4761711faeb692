import numpy as np
import pytest

from pqsim import InputError
from pqsim.studies.grid.experiment import read_axis


@pytest.mark.parametrize(
    ("key", "given", "expected"),
    [
        ("dop", "1..3, 8,default", [1, 2, 3, 8, "default"]),
        ("dop", "1..2,2", [1, 2]),
        ("dop", range(2, 4), [2, 3]),
        ("dop", np.array([2, 4]), [2, 4]),
        ("dop", 4, [4]),
        ("database.release", "7.10,07,64k", ["7.10", "07", "64k"]),
        ("hardware.storage.data.disks", "2..4", [2, 3, 4]),
        ("database.tablespaces.users.disks", "0..3,0..7", ["0..3", "0..7"]),
        ("database.tablespaces.users.disks", "[0,2],[1,3]", ["[0,2]", "[1,3]"]),
        ("workload.etl.nodes", "0..1", ["0..1"]),
        ("hardware.cpu", "{cores: 2, clock: 1 GHz},{cores: 4}", ["{cores: 2, clock: 1 GHz}", "{cores: 4}"]),
    ],
)
def test_values_are_kept_as_typed(key, given, expected):
    assert read_axis(key, given, "--vary").values == expected


@pytest.mark.parametrize("given", ["", "1,,2", "8..1", "1..", "64k..1M", "1..999999999999", []])
def test_bad_values_are_located(given):
    with pytest.raises(InputError, match=r"^file:3: dop: "):
        read_axis("dop", given, "file:3")
