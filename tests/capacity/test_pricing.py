import pytest

from pqsim import InputError
from pqsim.studies.pricing import cost

FLASH = "hardware.storage.flash"
PRICES = {"prices": {"core": 1000, "disk": 100, "controller": 50, "node": 7000, "memory_gib": 2}}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, 4000 + 100 + 7000 + 32),
        ({f"{FLASH}.controllers": 3, f"{FLASH}.disks": 6}, 4000 + 600 + 150 + 7000 + 32),
        ({f"{FLASH}.disk.price": 0}, 4000 + 7000 + 32),
        ({"hardware.cpu.threads_per_core": 2}, 4000 + 100 + 7000 + 32),
        ({"hardware.architecture": "cluster", "hardware.nodes": 2}, 2 * (4000 + 7000 + 32) + 100),
        ({"hardware.architecture": "mpp", "hardware.nodes": 2}, 2 * (4000 + 7000 + 32 + 100)),
    ],
)
def test_plain_prices_add_up(scan, changes, expected):
    assert cost(scan(PRICES | changes)) == expected


def test_licences_round_up_and_support_and_rent_run_for_the_term(scan):
    prices = {
        "licences": {"db": {"price": 10000, "core_factor": 0.5, "support": "20%"}},
        "support": "10%",
        "monthly": {"node": 5},
        "years": 3,
    }
    assert cost(scan({"hardware.cpu.cores": 5, "prices": prices})) == 5100 * 1.3 + 3 * 10000 * 1.6 + 5 * 36


def test_rent_needs_a_term(scan):
    with pytest.raises(InputError, match=r"prices\.years"):
        cost(scan({"prices.monthly.core": 30}))


def test_without_prices_there_is_no_cost(scan):
    assert cost(scan({"prices": None})) is None
