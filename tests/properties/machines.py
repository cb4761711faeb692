"""Random hardware and failures."""

from tests.properties.processors import cpu


def hardware(dice):
    architecture = dice.pick("smp", "smp", "cluster", "mpp")
    return {
        "architecture": architecture,
        "nodes": 1 if architecture == "smp" else dice.pick(1, 2, 2, 3, 4),
        "cpu": cpu(dice),
        "memory": dice.pick("32M", "256M", "1G") if dice.old else dice.pick("300M", "16G", "64G"),
        "storage": {"data": _storage(dice), "scratch": _storage(dice) | dice.some(local=[True])},
        **dice.some(interconnect=["fast-ethernet", "10gbe", {"latency": "0 s"}], swap=["scratch"]),
        **dice.some(adapter=["ultra-wide-scsi", "aws-r6i-2xlarge", _metered(dice, "bandwidth")]),
        **dice.rare(os_read_ahead=[0, "4M"], log_writer_rate=["1 MB/s"]),
        **dice.rare(memory=["1M", "6M", None], node_slowdowns=[[1, 3], [50]], node_contention=[["10%"], [0, "100%"]]),
    }


def _metered(dice, rate_key):
    rates = dice.pick({"rate": "200 MB/s"}, {"iops": 5000}, {"rate": "200 MB/s", "iops": 5000})
    burst = rates | {"duration": dice.pick("0.05 s", "1 h")} | dice.some(credits=[0, "50%"])
    return {rate_key: "20 MB/s", "iops": 500} | dice.some(odds=0.7, io_size=["16k", "256k"], burst=[burst])


def _storage(dice):
    spindle = {"part": dice.pick("rz26", "barracuda-4lp") if dice.old else "cheetah-15k5", "capacity": "1000 TB"}
    spindle |= dice.rare(overhead=["0 s"], read_ahead=[0, "1M"], write_rate=["1 MB/s"])
    spindle |= dice.rare(queue_depth=[1, 64], cache_segments=[1, 32], write_cache=["8M"], interface_rate=["2 MB/s"])
    flash = {"part": dice.pick("pm893", "pm9a3", "aws-gp3")} | dice.rare(write_latency=["0 s", "5 ms"])
    bare = {"transfer_rate": "5 MB/s"} | dice.some(rpm=[3600])
    disk = dice.pick(spindle, spindle, spindle, flash, flash, bare, _metered(dice, "transfer_rate"))
    disks, controllers = dice.pick(1, 3, 4, 6), dice.pick(1, 2, 3)
    bus = "fast-wide-scsi" if dice.old else "fc-8g"
    caching = {"part": bus, "write_cache": "32M"} | dice.some(read_cache=["1M", "100G"], cache_latency=["0 s", "2 ms"])
    return (
        {"disks": disks, "disk": disk | {"capacity": "1000 TB"}, "controllers": controllers}
        | dice.some(odds=0.5, controller=[bus, caching, _metered(dice, "bandwidth")])
        | dice.some(attach=["blocks", [dice.rng.randrange(controllers) for _ in range(disks)]], multipath=[True])
        | dice.some(since=11, offload=[cpu(dice)])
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
