"""What failures and a cloud's caps did to a run, each in a sentence."""

from collections.abc import Iterator

from pqsim.model.hardware.disk import Volume
from pqsim.model.hardware.metered import MeteredChannel
from pqsim.model.result import Finding, Result
from pqsim.model.summary.findings.shares import busy
from pqsim.model.workload.run import Run
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size

_AT_CAP = 0.85  # utilisation
_NOTABLE_CREDITS = 0.05  # of a full balance


def failures(run: Run, result: Result) -> Iterator[Finding]:
    site, machine = run.database.site, run.database.machine
    spec, outage = site.scenario.failures, site.outage
    if lost := list(dict.fromkeys(outage.lost_files.values())):
        yield Finding("data_lost", f"Part of tablespace {' and of '.join(lost)} is on no disk that still answers.")
    for name, files in site.layout.files.items() if outage.down else ():
        if degraded := [file for file in files if outage.is_degraded(file)]:
            missing = len({drive for file in degraded for drive in file.footprint()} & outage.down)
            how = "rebuilt from parity, with a read of every other disk" if degraded[0].parity else "read from mirrors"
            yield Finding("degraded", f"Tablespace {name} lacks {missing} of its disks. What is missing is {how}.")
    for drive, rebuild in machine.rebuilds.items():
        used_bytes, rate = site.dictionary.space.drive_bytes[drive], rebuild.bytes_per_s
        yield Finding(
            "rebuild",
            f"The rebuild of {rebuild.spare.name} competes for the disks throughout. At the {format_rate(rate)} that "
            f"it gets, the disk's {format_size(used_bytes)} of data take {format_seconds(used_bytes / rate)}.",
        )
    for device in result.devices:
        if device.name in spec.slow_disks:
            text = f"{device.name} takes {spec.slowdown:g} times as long, and is {busy(device)}."
            yield Finding("slow_disk", text)
    for name in spec.lost_controllers:
        drives = [number for number, drive in enumerate(site.layout.drives) if drive.controller == name]
        fate = "are lost with it" if outage.down.issuperset(drives) else "are reached through the other controllers"
        yield Finding("lost_controller", f"{name} is lost, and its disks {fate}.")
    if spec.lost_nodes:
        nodes = site.scenario.hardware.nodes
        yield Finding("lost_node", f"Sessions and servers have {outage.nodes_up} of the {nodes} nodes left to run on.")


def caps(run: Run, result: Result) -> Iterator[Finding]:
    """Of each group of like devices, only the busiest is spoken of."""
    working = {device.name: device.working_utilization for device in result.devices}
    metered = [device for device in run.database.machine.devices if isinstance(device, Volume | MeteredChannel)]
    for device in {device.cause: device for device in sorted(metered, key=lambda device: device.busy_s)}.values():
        meter = device.meter
        name = device.name
        by_ios = meter.ios and meter.ios.spent / meter.ios.per_s > meter.bytes.spent / meter.bytes.per_s
        bucket = meter.ios if meter.ios and by_ios else meter.bytes
        baseline, burst = (
            f"{format_count(per_s)} IOPS" if by_ios else format_rate(per_s)
            for per_s in (bucket.per_s, bucket.burst_per_s)
        )
        if bucket.ran_out_at_s is not None:
            when = format_seconds(max(0, bucket.ran_out_at_s - (run.elapsed_s - run.active_s)))
            text = f"{name} runs out of burst credits after {when}, and falls from {burst} to {baseline}."
            yield Finding("burst_credits", text)
        elif bucket.most and (left := bucket.lowest / bucket.most) < 1 - _NOTABLE_CREDITS:
            text = f"{name} lives on burst credits, which fall to {left:.0%}. Without them it gives {baseline}."
            yield Finding("bursting", text)
        if working[name] < _AT_CAP:
            continue
        cap = burst if bucket.ran_out_at_s is None else baseline
        if isinstance(device, Volume):
            yield Finding("volume_cap", f"{name} is held to its volume's cap of {cap}, whatever the CPUs could take.")
        else:
            yield Finding("instance_cap", f"{name} holds all its volumes together to {cap}: more would not help.")
        if by_ios and meter.io_bytes and (each := bucket.spent / device.requests) > 1.5:
            yield Finding(
                "io_size",
                f"{name} counts an I/O for every {format_size(meter.io_bytes)}, so a request of "
                f"{format_size(device.moved_bytes / device.requests)} uses {each:.2g} of its IOPS.",
            )
