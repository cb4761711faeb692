"""The chart of the server pool and the statement queue over a run."""

from collections.abc import Sequence

from pqsim.model.result import Result
from pqsim.report.common.charts import Lines, Panel, Series
from pqsim.report.common.words import TimeUnit, counted
from pqsim.spec.display import format_seconds
from pqsim.studies.measures import active_s, first_start_s

_MOST_CHANGES = 200  # that can be told apart across a chart
_MOST_PERIODS = 100
_ROUND_PERIODS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


def pool_chart(result: Result) -> Lines | None:
    """Every change if they are few. Otherwise each period's peak, which a pool is sized by, and its mean."""
    busy, queued = [each.busy_servers for each in result.pool], [each.queued_statements for each in result.pool]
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
    peaks, means = [0] * periods, [0.0] * periods
    for from_s, to_s, count in zip(times_s, [*times_s[1:], end_s], counts, strict=True):
        first = min(int(from_s / period_s), periods - 1)
        for number in range(first, periods):
            low_s, high_s = edges_s[number], edges_s[number + 1]
            if number > first and low_s >= to_s:
                break
            peaks[number] = max(peaks[number], count)
            means[number] += count * (min(to_s, high_s) - max(from_s, low_s)) / (high_s - low_s)
    return peaks, means
