"""Random costs."""

from pqsim.spec.base import fields
from pqsim.spec.costs import Costs


def costs(dice):
    cycles = {key: [0, 10 * field.default] for key, field in fields(Costs).items() if _is_cycles(key)}
    others = dice.rare(burst_variation=[0, "99%"], server_start=["0 s", "2 s"], extent=["0 s", "1 s"])
    others |= dice.rare(read_depth=[1, 64], writer_batch=[1, 1024], process_memory=["64k", "100M"])
    others |= dice.rare(temp_read_ahead=[True, False])
    others |= dice.rare(row_overhead=[0, 100], hash_entry=[40], change_overhead=[0, 5000])
    others |= dice.rare(hash_row=[0, 50], sort_entry=[0, 100], cpu_cache=["1k", "1G"])
    return (dict.fromkeys(cycles, 0) if dice.chance(0.02) else dice.rare(**cycles)) | others


def _is_cycles(key):
    return f"{key}_cycles" in Costs.model_fields
