"""Random hardware, failures and costs."""

from pqsim.spec.base import fields
from pqsim.spec.costs import Costs


def hardware(dice):
    architecture = dice.pick("smp", "smp", "cluster", "mpp")
    return {
        "architecture": architecture,
        "nodes": 1 if architecture == "smp" else dice.pick(1, 2, 2, 3, 4),
        "cpu": _cpu(dice),
        "memory": dice.pick("32M", "256M", "1G") if dice.old else dice.pick("300M", "16G", "64G"),
        "storage": {"data": _storage(dice), "scratch": _storage(dice) | dice.some(local=[True])},
        **dice.some(interconnect=["fast-ethernet", "10gbe", {"latency": "0 s"}], swap=["scratch"]),
        **dice.some(adapter=["ultra-wide-scsi", "aws-r6i-2xlarge", _metered(dice, "bandwidth")]),
        **dice.rare(memory=["1M", "6M", None], node_slowdowns=[[1, 3], [50]], node_contention=[["10%"], [0, "100%"]]),
    }


def _cpu(dice):
    return (
        {"cores": dice.pick(1, 2, 4, 16), "clock": "200 MHz" if dice.old else "2.5 GHz"}
        | dice.some(threads_per_core=[2, 4], turbo=["20%", "100%"])
        | dice.rare(thread_yield=[0, "100%"], memory_bus_load=[0, 4], other_load=["20%", "95%"], time_slice=["100 us"])
    )


def _metered(dice, rate_key):
    rates = dice.pick({"rate": "200 MB/s"}, {"iops": 5000}, {"rate": "200 MB/s", "iops": 5000})
    burst = rates | {"duration": dice.pick("0.05 s", "1 h")} | dice.some(credits=[0, "50%"])
    return {rate_key: "20 MB/s", "iops": 500} | dice.some(odds=0.7, io_size=["16k", "256k"], burst=[burst])


def _storage(dice):
    spindle = {"part": dice.pick("rz26", "barracuda-4lp") if dice.old else "cheetah-15k5", "capacity": "1000 TB"}
    spindle |= dice.rare(overhead=["0 s"], read_ahead=[0, "1M"], write_rate=["1 MB/s"])
    flash = {"part": dice.pick("pm893", "pm9a3", "aws-gp3")} | dice.rare(write_latency=["0 s", "5 ms"])
    bare = {"transfer_rate": "5 MB/s"} | dice.some(rpm=[3600])
    disk = dice.pick(spindle, spindle, spindle, flash, flash, bare, _metered(dice, "transfer_rate"))
    disks, controllers = dice.pick(1, 3, 4, 6), dice.pick(1, 2, 3)
    bus = "fast-wide-scsi" if dice.old else "fc-8g"
    return (
        {"disks": disks, "disk": disk | {"capacity": "1000 TB"}, "controllers": controllers}
        | dice.some(odds=0.5, controller=[bus, {"part": bus, "write_cache": "32M"}, _metered(dice, "bandwidth")])
        | dice.some(attach=["blocks", [dice.rng.randrange(controllers) for _ in range(disks)]], multipath=[True])
        | dice.some(since=11, offload=[_cpu(dice)])
    )


def failures(dice, machine):
    if not dice.chance(0.25):
        return {}
    name = dice.pick(*machine["storage"])
    group, nodes = machine["storage"][name], range(machine["nodes"])
    owner = f"node{dice.pick(*nodes)}.{name}" if machine["architecture"] == "mpp" or group.get("local") else name
    disks = [f"{owner}.disk{number}" for number in range(group["disks"])]
    first_controller = group["attach"][0] if isinstance(group.get("attach"), list) else 0
    return (
        dice.some(odds=0.5, failed_disks=[disks[:1], disks[-1:], disks[:2]], slow_disks=[disks[:1], disks])
        | dice.some(rebuild=[False], rebuild_rate=["1 MB/s", "10 GB/s"], slowdown=[1, 20])
        | dice.some(odds=0.2, lost_controllers=[[f"{owner}.controller{first_controller}"]])
        | dice.some(odds=0.2, lost_nodes=[[dice.pick(*nodes)]])
    )


def costs(dice):
    cycles = {key: [0, 10 * field.default] for key, field in fields(Costs).items() if _is_cycles(key)}
    others = dice.rare(burst_variation=[0, "99%"], server_start=["0 s", "2 s"], extent=["0 s", "1 s"])
    others |= dice.rare(read_depth=[1, 64], writer_batch=[1, 1024], process_memory=["64k", "100M"])
    others |= dice.rare(temp_read_ahead=[True, False])
    others |= dice.rare(row_overhead=[0, 100], hash_entry=[40], change_overhead=[0, 5000])
    return (dict.fromkeys(cycles, 0) if dice.chance(0.02) else dice.rare(**cycles)) | others


def _is_cycles(key):
    return f"{key}_cycles" in Costs.model_fields
