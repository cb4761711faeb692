import pytest

from pqsim import InputError
from pqsim.spec.machines import on_machine
from pqsim.studies.pricing import cost, cost_parts, is_licensable, licences_needed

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


ENTERPRISE = {"licences": {"ee": {"price": 47500, "core_factor": 0.5, "support": "22%"}}, "years": 3}


@pytest.mark.parametrize(
    ("machine", "count"),
    [
        ("exadata-x9m-quarter", 64),  # 128 cores at a half
        ("aws-r6i.16xlarge", 32),  # 64 vCPUs, two to a licence
        ("aws-r7a.8xlarge", 32),  # 32 vCPUs without multithreading, one each
        ("azure-e32bds_v5", 16),
        ("oci-vm.standard.e5.flex-16", 8),  # two OCPUs to a licence
    ],
)
def test_licences_are_counted_by_each_places_rule(scan, machine, count):
    moved = on_machine(scan({"prices": ENTERPRISE}), machine)
    assert licences_needed(moved, moved.prices.licences["ee"]) == count
    assert cost_parts(moved)["licences"] == count * 47500
    assert licences_needed(on_machine(moved, "nvme-server"), moved.prices.licences["ee"]) == 16


@pytest.mark.parametrize(("owned", "bought", "supported"), [(0, 8, 8), (6, 2, 8), (10, 0, 10)])
def test_owned_licences_cost_only_their_support(scan, owned, bought, supported):
    parts = cost_parts(scan({"hardware.cpu.cores": 16, "prices": ENTERPRISE, "prices.licences.ee.owned": owned}))
    assert (parts["licences"], parts["support"]) == (bought * 47500, supported * 47500 * 0.22 * 3)


def test_standard_edition_counts_sockets(scan):
    standard = scan({"database.edition": "standard", "hardware.cpu": {"part": "xeon-gold-6244", "cores": 8}})
    assert licences_needed(standard) == 1
    small, large = (on_machine(standard, name) for name in ("aws-r6i.2xlarge", "aws-r6i.4xlarge"))
    assert (licences_needed(small), is_licensable(small), is_licensable(large)) == (2, True, False)


def test_a_cloud_bill_is_the_rent_and_volumes_for_the_data(scan):
    """Eight volumes, each with 6,300 IOPS, 190 MiB/s and an eighth of 800 GiB and a quarter."""
    (table,) = scan({}).database.tables
    moved = on_machine(scan({f"database.tables.{table}.size": "800G"}), "aws-r6i.8xlarge")
    volume = 125 * 0.08 + 3300 * 0.005 + 65 * 0.04
    assert cost(moved) == pytest.approx(3 * 8760 * 2.016 + 36 * 8 * volume)


def test_a_machine_without_a_price_does_not_borrow_the_buyers(scan):
    assert cost(on_machine(scan(PRICES), "exadata-x9m-quarter")) is None
