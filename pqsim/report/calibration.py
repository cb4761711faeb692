"""A calibration, explained: how well it fits, how well it predicts, and what it could not learn."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from pqsim.model.result import Result
from pqsim.report.common.document import Bullets, Document, Section, Table
from pqsim.report.common.uncertainty import input_dict, inputs_table, noun
from pqsim.report.common.words import TimeUnit, counted, limit, listed, percent
from pqsim.spec.calibration import CalibratedInput
from pqsim.spec.display import format_seconds, format_size
from pqsim.spec.loading import dump
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.calibrate import CONTENTION, SLOWDOWNS, Comparison, Fit, fitted_errors, left_out_errors
from pqsim.studies.calibration.quantities import kind_of
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.measures import downgraded

_POOR = 0.1  # as a mean error on the fitted runs; twice as much on those left out
_FAR_OUT = 2  # times, for temp or I/O wait to explain a poor fit
_HIGH_CORRELATION = 0.8  # as a correlation
_OTHERS = {"cpu_s": "CPU", "temp_written_bytes": "Temp", "io_wait_s": "I/O wait"}


def calibration_document(fit: Fit) -> Document:
    return Document(
        "Calibration",
        _answer(fit),
        [
            Section("Runs", [_runs(fit.comparisons)]),
            Section("Inputs", [inputs_table(fit.inputs, priors=fit.priors).noting("Ranges are of 90%.")]),
            Section("What the runs cannot pin down", [Bullets([*_correlated(fit.inputs), *_not_fitted(fit.inputs)])]),
        ],
    )


def scenario_text(fit: Fit) -> str:
    comment = "".join(f"# {sentence}\n" for sentence in ["Written by pqsim calibrate.", *_answer(fit)])
    return comment + dump(fit.scenario)


def calibration_dict(fit: Fit) -> dict[str, Any]:
    left_out = left_out_errors(fit.comparisons)
    return {
        "fitted_error": fmean(fitted_errors(fit.comparisons)),
        "left_out_error": fmean(left_out) if left_out else None,
        "doubt": _doubt(fit) or None,
        "runs": calibration_rows(fit),
        "inputs": list(map(input_dict, fit.inputs)),
        "simulations": fit.simulations,
        "scenario": fit.scenario.as_written(),
    }


def calibration_rows(fit: Fit) -> list[dict[str, Any]]:
    return [
        {"source": each.run.source, "statement": each.run.statement}
        | each.run.settings
        | each.run.measured
        | {"fitted_s": each.fitted and each.fitted.elapsed_s, "left_out_s": each.left_out and each.left_out.elapsed_s}
        for each in fit.comparisons
    ]


def run_name(run: Run) -> str:
    chosen = {key: value for key, value in run.settings.items() if key not in (SLOWDOWNS, CONTENTION)}
    settings = [f"{key.rpartition('.')[2]} {value}" for key, value in chosen.items()]
    return ", ".join(filter(None, [run.statement, *settings])) or "as written"


def signed(share: float) -> str:
    return f"{round(share, 2) + 0.0:+.0%}"


def _answer(fit: Fit) -> list[str]:
    fitted = fitted_errors(fit.comparisons)
    left_out = left_out_errors(fit.comparisons)
    sentences = [f"Fitted to {counted(len(fitted), 'run')}, with a mean error of {fmean(fitted):.1%} on those."]
    if doubt := _doubt(fit):
        sentences.insert(0, doubt)
    if left_out:
        sentences.append(
            f"On {counted(len(left_out), 'run')} predicted by a fit that left them out, the mean error is "
            f"{fmean(left_out):.1%} and the worst {max(left_out):.1%}."
        )
    else:
        sentences.append("How well it predicts is unknown: it takes three different runs to leave one out.")
    if not any("cpu_s" in each.run.measured for each in fit.comparisons):
        sentences.append("No run has a CPU time, without which slow CPUs and slow storage are hard to tell apart.")
    if fit.slow_node_excess:
        sentences.append(
            f"One node took {fit.slow_node_excess:.0%} more CPU time than another for like work; "
            f"delete {SLOWDOWNS} and {CONTENTION} once that is cured."
        )
    return sentences


def _doubt(fit: Fit) -> str:
    """Why the fit is not to be planned on, with the likeliest cause. Empty if there is no reason."""
    fitted = fitted_errors(fit.comparisons)
    left_out = left_out_errors(fit.comparisons)
    cpu = [
        abs(each.error(each.fitted, "cpu_s"))
        for each in fit.comparisons
        if each.fitted and "cpu_s" in each.run.measured
    ]
    if max(fmean(fitted), fmean(cpu or [0]), fmean(left_out or [0]) / 2) > _POOR:
        return f"This is a poor fit, so do not plan on it yet. {next(_likely_causes(fit))}"
    # Other quantities can be bent to make up for wrong work areas, and the times then match for a wrong reason.
    if fit.implausible or any(_work_areas(each, fit.scenario) for each in fit.comparisons):
        return f"The times match, but perhaps for a wrong reason. {next(_likely_causes(fit))}"
    return ""


def _likely_causes(fit: Fit) -> Iterator[str]:
    """The most telling first. There is always one."""
    used = [(each, each.fitted) for each in fit.comparisons if each.fitted]
    used.sort(key=lambda both: -abs(both[0].error(both[1])))
    yield from filter(None, (_work_areas(each, fit.scenario) for each, _ in used))
    for each, result in used:
        run = each.run
        hardware = run.scenario(fit.scenario).hardware
        threads = hardware.nodes * hardware.cpu.cores * hardware.cpu.threads_per_core
        if (busy := run.measured.get("cpu_s", 0) / run.elapsed_s) > threads:
            yield f"{run.source} kept {busy:.1f} CPUs busy, and the scenario has only {threads}: check hardware.cpu."
        if downgraded(result):
            yield f"The simulation of {run.source} got a lower DOP than it asked for: check parallel_max_servers."
    for each, _ in used:
        times_s = [other.run.elapsed_s for other in fit.comparisons if other.run.point == each.run.point]
        if max(times_s) > (1 + 2 * _POOR) * min(times_s):
            yield (
                f"Repeats of one run ({run_name(each.run)}) took from {format_seconds(min(times_s))} to "
                f"{format_seconds(max(times_s))}, so something else differed, such as other load or a warm cache."
            )
    for moved in fit.inputs:
        if moved.key in fit.implausible:
            yield f"It had to move {moved.key} from {fit.priors[moved.key]} to {moved.value}: check that part."
    worst, result = used[0]
    waited_s = worst.run.measured.get("io_wait_s", 0)
    if waited_s > _FAR_OUT * MEASURES["io_wait_s"](result) + _POOR * worst.run.elapsed_s:
        yield (
            f"{worst.run.source} waited {format_seconds(waited_s)} for I/O and its simulation "
            f"{format_seconds(MEASURES['io_wait_s'](result))}, so the storage is slower or busier than the scenario's."
        )
    yield (
        f"The worst miss is {signed(worst.error(result))}, on {worst.run.source} ({run_name(worst.run)}), which the "
        f"simulation has limited by {limit(result)}. Check that against the real machine; if the scenario is right, "
        "pqsim lacks a mechanism that matters."
    )


def _work_areas(each: Comparison, scenario: Scenario) -> str:
    """Says so if a run's work areas were unlike the scenario's, by its report or else by the temp that it wrote."""
    run = each.run
    if not each.before:
        return ""
    advice = "set pga_aggregate_target as it was in that run"
    statement = scenario.statements.get(run.statement or "")
    if statement and statement.work_area_bytes and run.measured.get("temp_written_bytes"):
        areas_bytes = [spill.area_bytes for spill in each.before.spills]
        is_that_run = run.scenario(scenario).hardware.nodes == statement.work_area_nodes
        if is_that_run and areas_bytes and min(areas_bytes) > _FAR_OUT * statement.work_area_bytes:
            sizes = (
                f"{format_size(statement.work_area_bytes)}, smaller than the scenario's {format_size(min(areas_bytes))}"
            )
            return f"The work areas of {run.source} were {sizes}: {advice}."
    if (real_bytes := run.measured.get("temp_written_bytes")) is None:
        return ""
    before_bytes = MEASURES["temp_written_bytes"](each.before)
    is_smaller = real_bytes > _FAR_OUT * before_bytes
    if not (is_smaller or before_bytes > _FAR_OUT * real_bytes):
        return ""
    return (
        f"{run.source} wrote {format_size(real_bytes)} to temp and the scenario {format_size(before_bytes)}, so its "
        f"work areas were probably {'smaller' if is_smaller else 'larger'} than the scenario's: {advice}."
    )


def _runs(comparisons: Sequence[Comparison]) -> Table:
    unit = TimeUnit.fitting(min(each.run.elapsed_s for each in comparisons))

    def cell(each: Comparison, result: Result | None) -> str:
        return f"{unit.text(result.elapsed_s)} ({signed(each.error(result))})" if result else ""

    def others(each: Comparison) -> str:
        result = each.fitted or each.left_out
        names = [name for name in _OTHERS if each.run.measured.get(name)]
        return ", ".join(f"{_OTHERS[name]} {signed(each.error(result, name))}" for name in names) if result else ""

    return Table.of(
        comparisons,
        {
            "Run": lambda each: run_name(each.run),
            "Measured": lambda each: unit.text(each.run.elapsed_s),
            "Fitted": lambda each: cell(each, each.fitted),
            "Left out": lambda each: cell(each, each.left_out),
            "Other errors": others,
            "From": lambda each: each.run.source,
        },
    )


def _correlated(inputs: Sequence[CalibratedInput]) -> list[str]:
    return [
        f"The runs hardly tell {noun(other)} from {noun(each)} ({percent(abs(correlation))} correlated), "
        "so trust neither value alone."
        for each in inputs
        for other, correlation in zip(inputs, each.correlations, strict=False)
        if abs(correlation) >= _HIGH_CORRELATION
    ]


def _not_fitted(inputs: Sequence[CalibratedInput]) -> list[str]:
    by_measurement: dict[str, dict[str, None]] = {}
    for each in inputs:
        if each.basis == "assumed" and (kind := kind_of(each.key)):
            by_measurement.setdefault(kind.measurement, {})[kind.noun] = None
    return [f"For {listed(nouns)}, measure {measurement}." for measurement, nouns in by_measurement.items()]
