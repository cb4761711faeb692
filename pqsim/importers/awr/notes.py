"""What a report cannot show, what that does to the answer, and how to give it."""

from collections.abc import Sequence

from pqsim.importers.awr.fitted_storage import SATURATED_UTILIZATION, USUAL_UTILIZATION, Storage
from pqsim.importers.awr.interval import NON_HARDWARE_WAITS, Interval
from pqsim.importers.awr.workload_split import Split, Work, io_wait_factor, is_cpu_saturated
from pqsim.importers.draft import Draft
from pqsim.spec.display import format_clock, format_seconds, format_size

FULLEST_CHAIN = 0.9  # of the interval, that batches may take one after another

_NOTABLE = 0.05  # of DB time
_LONGEST_MEAN_S = 12 * 3600
_OFFLOADED = "cell physical io bytes eligible for predicate offload"


def db_time_shares(intervals: Sequence[Interval]) -> dict[str, float]:
    """Where DB time went. They add up to 1."""
    shares = dict.fromkeys(("cpu", "cpu_queue", "io", *NON_HARDWARE_WAITS, "unaccounted"), 0.0)
    for interval in intervals:
        io_s = interval.io_wait_s * io_wait_factor(interval)
        unaccounted_s = max(0, interval.unaccounted_s + interval.io_wait_s - io_s)
        queued_s = unaccounted_s if is_cpu_saturated(interval) else min(unaccounted_s, interval.waits_s["scheduler"])
        parts_s = {"cpu": interval.cpu_s, "cpu_queue": queued_s, "io": io_s, "unaccounted": unaccounted_s - queued_s}
        for name in shares:
            shares[name] += parts_s.get(name, interval.waits_s[name])
    total_s = sum(shares.values())
    return {name: time_s / total_s for name, time_s in shares.items()}


def explained_share(shares: dict[str, float]) -> float:
    return shares["cpu"] + shares["cpu_queue"] + shares["io"]


def write_doubts(draft: Draft, name: str, work: Work) -> None:
    """How far a statement's DOP is known. A run repeats this, and its range includes it."""
    least, most = work.dop_range
    if least == most:
        return
    each_s = work.db_time_s / work.executions
    basis = f"its hint asks for DOP {work.dop}" if work.is_dop_hinted else f"DOP {work.dop} is assumed"
    doubt = (
        f"{basis}, but from {least} to {most} servers may have been busy, so an execution took from "
        f"{format_seconds(each_s / most)} to {format_seconds(each_s / least)}. Import its SQL Monitor report too"
    )
    record = {"dop": work.dop, "least_dop": least, "most_dop": most, "notes": [doubt]}
    draft.put(("imports", "statements", name), record)
    draft.assume(name, doubt)


def write(draft: Draft, splits: Sequence[Split], storage: Storage) -> None:
    intervals = [each.interval for each in splits]
    _say_what_is_explained(draft, intervals)
    _say_what_was_saturated(draft, intervals, storage)
    _say_what_is_not_covered(draft, intervals)
    system = intervals[0].system
    draft.assume(
        "the processor",
        "a report does not name it, so its cores are taken to run at 2.5 GHz. That does not change today's times, but "
        "on another machine all CPU time is out by the same factor: set `hardware.cpu.part`, or else its `clock`",
    )
    if not system.cores:
        draft.assume("the cores", "one for each CPU, as the report does not say; with two threads each there are half")
    bandwidth = (
        "and the benchmark's bandwidth"
        if storage.benchmark_bytes_per_s
        else f"{USUAL_UTILIZATION:.0%} busy at its busiest. That decides how much more load today's machine can take, "
        "and nothing about another machine: import a CALIBRATE_IO, Orion or fio result with the reports"
    )
    draft.assume(
        "storage", f"a report does not show the disks, so each kind of I/O has one device with its waits, {bandwidth}"
    )
    sizes = " and ".join(
        f"{name} {table['size']}"
        for name, table in draft.get("imports", "tables").items()
        if name in ("scanned", "looked_up")
    )
    draft.assume(
        "the database's size",
        f"a report does not give it, so the tables are {sizes}, from what was read. Another machine's disks must hold "
        "them and cloud volumes are billed by them: set their `size` to add up to yours. The work stays the same",
    )
    if any(not work.is_steady for each in splits for work in each.works):
        draft.assume("the batch jobs", "a report does not say when they ran, so they follow one another from its start")
    if any("temp_reads" in work.io and work.sql_id for each in splits for work in each.works):
        draft.assume(
            "temp", "a report has only the instance's, so it is shared out by the size of each statement's reads"
        )
    draft.omit("the buffer cache", "a statement known by its totals reads what it did, whatever the size of the cache")
    if offloaded_bytes := sum(each.statistics[_OFFLOADED] for each in intervals):
        draft.omit(
            "smart scan",
            f"the cells filtered {format_size(offloaded_bytes)}. Elsewhere all of it is read, as here, but the "
            "database's own CPUs must filter it, and that work is in no report: import the scans' SQL Monitor reports",
        )


def _say_what_is_explained(draft: Draft, intervals: Sequence[Interval]) -> None:
    shares = db_time_shares(intervals)
    text = f"The model explains {explained_share(shares):.0%} of DB time: CPU {shares['cpu']:.0%}"
    if shares["cpu_queue"] >= 0.005:
        text += f", the queue for it {shares['cpu_queue']:.0%}"
    text += f" and I/O {shares['io']:.0%}."
    if named := [f"{words} {shares[name]:.0%}" for name, words in NON_HARDWARE_WAITS.items() if shares[name] >= 0.005]:
        text += f" No hardware cures {', '.join(named)}; that time is kept as it was."
    if shares["unaccounted"] >= _NOTABLE:
        text += (
            f" The report itself does not account for {shares['unaccounted']:.0%}, which is kept as it was too. It is "
            "often CPU time that the host does not count, as on AIX or a virtual machine."
        )
    cpu_s = sum(each.cpu_s for each in intervals)
    db_s = sum(each.db_time_s for each in intervals)
    if cpu_s > 1.05 * db_s:
        text += f" The report's DB CPU is {cpu_s / db_s:.0%} of its DB time, which cannot be; the CPU is believed."
    draft.advice.append(text)


def _say_what_was_saturated(draft: Draft, intervals: Sequence[Interval], storage: Storage) -> None:
    causes = []
    if full := [each for each in intervals if is_cpu_saturated(each)]:
        when = f" from {format_clock(full[0].start_s)}" if len(intervals) > 1 else ""
        causes.append(f"the CPUs were full{when}")
    if any(each.waits_s["scheduler"] > _NOTABLE * each.db_time_s for each in intervals):
        causes.append("Resource Manager kept sessions waiting")
    if storage.saturated:
        causes.append(f"requests queued for the storage, which is taken to have been {SATURATED_UTILIZATION:.0%} busy")
    if causes:
        _warn(
            draft,
            f"The machine was saturated: {'; '.join(causes)}. So demand was held back, and a faster machine may be "
            "asked to do more than was measured.",
        )


def _say_what_is_not_covered(draft: Draft, intervals: Sequence[Interval]) -> None:
    covered = min(len(each.instances) for each in intervals)
    instances = max(each.system.cluster_instances for each in intervals)
    if covered < instances:
        _warn(
            draft,
            f"This covers {covered} of the cluster's {instances} instances, and only their nodes and their load. "
            "Instances are seldom equally busy: import every instance's report with it, or a global one.",
        )
    if any(each.containers for each in intervals):
        draft.advice.append(
            "A pluggable database's report leaves out the other containers, and the writes of background processes. "
            "The whole host is taken to be its own."
        )
    if (longest_s := max(each.elapsed_s for each in intervals)) > _LONGEST_MEAN_S:
        _warn(
            draft,
            f"A mean over {format_seconds(longest_s)} hides the peaks: import the busiest hours' reports instead.",
        )
    if not any(each.statements for each in intervals):
        draft.advice.append("No SQL is listed, so all the sessions' work is one steady load, and no batch is timed.")


def _warn(draft: Draft, text: str) -> None:
    """That the load may be more than was measured, which whoever signs for a machine must also be told."""
    draft.advice.append(text)
    draft.put(("imports", "warnings"), [*(draft.get("imports", "warnings") or ()), text])
