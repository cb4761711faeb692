"""The charts of one run: wait events, disks, each server's work and rows, and the server pool."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pqsim.model.result import Monitor, QueueTraffic, Result
from pqsim.report.common.charts import MAX_PANELS, Bar, Bars, Columns, Gantt, Lines, Panel, Series, Stretch
from pqsim.report.common.document import Chart
from pqsim.report.common.words import TimeUnit, counted, listed, percent, times
from pqsim.spec.display import format_seconds
from pqsim.studies.measures import NEGLIGIBLE_SHARE, active_s, device_groups, first_start_s, is_idle, wait_shares

_IDLE = "Waiting for another process"
_NOTABLY_BUSY = 0.1
_ABOUT_AS_LONG = 0.95
_UNEVEN = 1.25  # the most over the mean, past which a spread is called uneven
_MOST_CHANGES = 200  # that can be told apart across a chart
_MOST_PERIODS = 100
_ROUND_PERIODS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


def waits(result: Result) -> Bars | None:
    shares = wait_shares(result)
    working = {event: time_s for event, time_s in result.waits_s.items() if not is_idle(event)}
    if not any(working.values()):
        return None
    first = next(iter(working))
    share = working[first] / sum(result.waits_s.values())
    return Bars(
        name="waits",
        title=f"Apart from waiting for each other, the processes spend most on {first}: {percent(share)} of their time",
        subtitle="Time by wait event, summed over the coordinators and their servers",
        bars=[
            Bar(event, 100 * share, format_seconds(result.waits_s[event]), group=_IDLE if is_idle(event) else "Active")
            for event, share in sorted(shares.items(), key=lambda pair: is_idle(pair[0]))
        ],
        x_label="Share of all processes' time (%)",
    )


def disk_load(results: Mapping[str, Result], where: str = "") -> Columns | None:
    """A panel for each result, by title. `where` says what they have in common."""
    loads = [
        (title, name, [disk.utilization for disk in disks])
        for title, result in results.items()
        for name, disks in device_groups(result).items()
        if disks[0].kind == "disk" and any(disk.utilization > NEGLIGIBLE_SHARE for disk in disks)
    ]
    if not loads:
        return None
    used = {name for _, name, _ in loads}
    title, name, busy = max(loads, key=lambda load: max(load[2]) - fmean(load[2]))
    if max(busy) > max(_UNEVEN * fmean(busy), _NOTABLY_BUSY):
        rest = [share for share in busy if max(busy) > _UNEVEN * share]
        hot = len(busy) - len(rest)
        finding = f"{hot} of the {len(busy)} {name} {'is' if hot == 1 else 'are up to'} {percent(max(busy))} busy"
        finding += f"; the rest average {percent(fmean(rest))}"
        finding = f"With {title}, {finding}" if title else finding
    else:
        title, name, busy = max(loads, key=lambda load: max(load[2]))
        finding = f"No hot disk stands out; the {name} are busiest, at up to {percent(max(busy))}"
    return Columns(
        name="disks",
        title=finding,
        subtitle="Share of the run for which each disk was busy" + (f", at {where}" if where else ""),
        panels={
            title: [
                Bar(str(number), 100 * disk.utilization, group=name)
                for name, disks in device_groups(result).items()
                if name in used
                for number, disk in enumerate(disks)
            ]
            for title, result in results.items()
        },
        x_label="Disk",
        y_label="Busy (%)",
        y_max=100,
    )


def servers(result: Result) -> list[Chart | None]:
    """What the servers of the longest execution did, and the pool over the whole run."""
    monitors = [monitor for monitor in result.monitors if monitor.spans]
    longest = max(monitors, key=lambda monitor: max(span.end_s for span in monitor.spans), default=None)
    return [_gantt(longest), _rows(longest), pool_chart(result)] if longest else [pool_chart(result)]


def _gantt(monitor: Monitor) -> Gantt:
    # A server set is kept together across nodes, being known by what its servers do first.
    first = {(s.node, s.process): s.activity for s in sorted(monitor.spans, key=lambda s: s.start_s, reverse=True)}
    spans = sorted(monitor.spans, key=lambda s: (s.process != "QC", s.node, len(s.process), s.process))
    sets = list(dict.fromkeys(first[span.node, span.process] for span in spans))
    spans.sort(key=lambda span: sets.index(first[span.node, span.process]))
    end_s = max(span.end_s for span in spans)
    unit = TimeUnit.fitting(end_s)
    several_nodes = len({span.node for span in spans}) > 1
    working = [span for span in spans if span.process != "QC"] or spans
    phases_s = {
        activity: max(s.end_s for s in working if s.activity == activity)
        - min(s.start_s for s in working if s.activity == activity)
        for activity in dict.fromkeys(span.activity for span in working)
    }
    longest_s = max(phases_s.values())
    # A consumer lasts as long as its producer, so naming only the longer would blame it for a wait.
    phase = listed(activity for activity, length_s in phases_s.items() if length_s >= _ABOUT_AS_LONG * longest_s)
    return Gantt(
        name="gantt",
        title=f"The longest phase is {phase}: {unit.number(longest_s)} of {unit.text(end_s)}",
        subtitle=f"What each process works on in {monitor.statement}, waits included. QC is the coordinator.",
        stretches=[
            Stretch(
                f"node {span.node} {span.process}" if several_nodes else span.process,
                span.activity,
                span.start_s / unit.seconds,
                span.end_s / unit.seconds,
            )
            for span in spans
        ],
        x_label=f"Time from the execution's start ({unit.name})",
    )


def _rows(monitor: Monitor) -> Columns | None:
    sides: dict[str, list[QueueTraffic]] = {}
    several_trees = len({row.dfo_number for row in monitor.pq_tqstat}) > 1
    for row in sorted(monitor.pq_tqstat, key=lambda row: (row.instance, len(row.process), row.process)):
        if row.process != "QC":
            side = f"{row.server_type.lower()}s of TQ {row.tq_id}"
            if several_trees:
                side += f" in DFO {row.dfo_number}"
            sides.setdefault(side, []).append(row)
    rows = {side: sum(row.num_rows for row in traffic) for side, traffic in sides.items()}
    # Skew among a handful of rows, such as one total from each server, means nothing.
    large = [side for side in sides if rows[side] > max(rows.values()) / 100]
    if not large:
        return None
    skew = {side: max(row.num_rows for row in sides[side]) * len(sides[side]) / rows[side] for side in large}
    worst = sorted(large, key=skew.__getitem__, reverse=True)[:MAX_PANELS]
    uneven = f"One of the {worst[0]} handles {times(skew[worst[0]])} its fair share of the rows"
    most = max(row.num_rows for row in monitor.pq_tqstat if row.process != "QC")
    scale, unit = next(each for each in ((1e9, " (billions)"), (1e6, " (millions)"), (0, "")) if most >= each[0])
    return Columns(
        name="rows",
        title=uneven if skew[worst[0]] > _UNEVEN else "Rows are spread evenly over the servers",
        subtitle=f"Rows that each server sends into or takes from a table queue (TQ) in {monitor.statement}",
        panels={
            side[0].upper() + side[1:]: [
                Bar(str(n), row.num_rows / (scale or 1)) for n, row in enumerate(sides[side], 1)
            ]
            for side in sorted(worst, key=lambda side: _in_flow_order(sides[side][0]))
        },
        x_label="Server",
        y_label=f"Rows{unit}",
    )


def _in_flow_order(row: QueueTraffic) -> tuple[int, int, bool]:
    return row.dfo_number, row.tq_id, row.server_type != "Producer"


def pool_chart(result: Result) -> Lines | None:
    """Every change if they are few. Otherwise each period's peak, which a pool is sized by, and its mean."""
    busy = [each.busy_servers for each in result.pool]
    queued = [each.queued_statements for each in result.pool]
    if not any(busy) and not any(queued):
        return None
    start_s = first_start_s(result)
    times_s = [max(0.0, each.time_s - start_s) for each in result.pool]
    end_s = max(times_s[-1], active_s(result))
    subtitle = "The server pool and the statement queue, over all instances."
    lines: dict[str, Sequence[float]] = {"Servers in use": busy, "Statements queued": queued}
    if len(times_s) > _MOST_CHANGES and end_s:
        least_s = end_s / _MOST_PERIODS
        period_s = next((each for each in _ROUND_PERIODS_S if least_s <= each < 4 * least_s), least_s)
        peaks, means = by_period(times_s, busy, period_s, end_s)
        lines = {
            "Servers in use: peak": peaks,
            "Statements queued: peak": by_period(times_s, queued, period_s, end_s)[0],
            "Servers in use: mean": means,
        }
        times_s = [number * period_s for number in range(len(peaks))]
        subtitle += f" Each step is {format_seconds(period_s)}."
    unit = TimeUnit.fitting(end_s)
    x = [time_s / unit.seconds for time_s in (*times_s, end_s)]
    queue = f"up to {counted(max(queued), 'statement')} in the queue" if any(queued) else "no statement queued"
    return Lines(
        name="pool",
        title=f"Up to {counted(max(busy), 'server')} in use, and {queue}",
        subtitle=subtitle,
        panels=[Panel([Series(label, x, [*counts, counts[-1]]) for label, counts in lines.items() if any(counts)])],
        x_label=f"Time from the first job's start ({unit.name})",
        y_label="Count",
        steps=True,
    )


def by_period(
    times_s: Sequence[float], counts: Sequence[int], period_s: float, end_s: float
) -> tuple[list[int], list[float]]:
    """The peak and the mean over time, in each period, of a count that holds from each of its times to the next."""
    periods = max(1, round(end_s / period_s))  # the last takes in any remainder, which alone would be a sliver
    edges_s = [*(number * period_s for number in range(periods)), end_s]
    peaks = [0] * periods
    means = [0.0] * periods
    for from_s, to_s, count in zip(times_s, [*times_s[1:], end_s], counts, strict=True):
        first = min(int(from_s / period_s), periods - 1)
        for number in range(first, periods):
            low_s = edges_s[number]
            high_s = edges_s[number + 1]
            if number > first and low_s >= to_s:
                break
            peaks[number] = max(peaks[number], count)
            means[number] += count * (min(to_s, high_s) - max(from_s, low_s)) / (high_s - low_s)
    return peaks, means
