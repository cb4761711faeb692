"""A calibration, explained: how well it fits, how well it predicts, and what it could not learn."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pqsim.model.result import Result
from pqsim.report.common.document import Bullets, Document, Section, Table
from pqsim.report.common.ranges import input_dict, inputs_table, noun
from pqsim.report.common.words import TimeUnit, counted, listed, percent
from pqsim.spec.calibration import CalibratedInput
from pqsim.spec.loading import dump
from pqsim.studies.calibration.nodes import CONTENTION, SLOWDOWNS
from pqsim.studies.calibration.quantities import kind_of
from pqsim.studies.calibration.runs import Run
from pqsim.studies.calibration.study import Comparison, Fit, fitted_errors, left_out_errors

_POOR = 0.1  # as a mean error on the fitted runs; twice as much on those left out
_ENTANGLED = 0.8
_OTHERS = {"cpu_s": "CPU", "temp_written_bytes": "Temp", "io_wait_s": "I/O wait"}


def calibration_document(fit: Fit) -> Document:
    return Document(
        "Calibration",
        _answer(fit),
        [
            Section("Runs", [_runs(fit.comparisons)]),
            Section("Inputs", [inputs_table(fit.inputs, priors=fit.priors).noting("Ranges are of 90%.")]),
            Section("What the runs cannot pin down", [Bullets([*_entangled(fit.inputs), *_unlearnt(fit.inputs)])]),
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
    fitted, left_out = fitted_errors(fit.comparisons), left_out_errors(fit.comparisons)
    sentences = [f"Fitted to {counted(len(fitted), 'run')}, with a mean error of {fmean(fitted):.1%} on those."]
    if max(fmean(fitted), fmean(left_out or [0]) / 2) > _POOR:
        sentences.append(
            "That is a poor fit, so do not plan on it yet. Check the scenario against the real machine; "
            "if it is right, pqsim lacks a mechanism that matters."
        )
    if left_out:
        sentences.append(
            f"On {counted(len(left_out), 'run')} predicted by a fit that left them out, the mean error is "
            f"{fmean(left_out):.1%} and the worst {max(left_out):.1%}."
        )
    else:
        sentences.append("How well it predicts is unknown: it takes three different runs to leave one out.")
    if fit.slow_node_excess:
        sentences.append(
            f"One node took {fit.slow_node_excess:.0%} more CPU time than another for like work; "
            f"delete {SLOWDOWNS} and {CONTENTION} once that is cured."
        )
    return sentences


def _runs(comparisons: Sequence[Comparison]) -> Table:
    unit = TimeUnit.fitting(min(each.run.elapsed_s for each in comparisons))

    def cell(each: Comparison, result: Result | None) -> str:
        return f"{unit.text(result.elapsed_s)} ({signed(each.error(result))})" if result else ""

    def others(each: Comparison) -> str:
        result, names = each.fitted or each.left_out, [name for name in _OTHERS if each.run.measured.get(name)]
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


def _entangled(inputs: Sequence[CalibratedInput]) -> list[str]:
    return [
        f"The runs hardly tell {noun(other)} from {noun(each)} ({percent(abs(correlation))} correlated), "
        "so trust neither value alone."
        for each in inputs
        for other, correlation in zip(inputs, each.correlations, strict=False)
        if abs(correlation) >= _ENTANGLED
    ]


def _unlearnt(inputs: Sequence[CalibratedInput]) -> list[str]:
    by_measurement: dict[str, dict[str, None]] = {}
    for each in inputs:
        if each.basis == "assumed" and (kind := kind_of(each.key)):
            by_measurement.setdefault(kind.measurement, {})[kind.noun] = None
    return [f"For {listed(nouns)}, measure {measurement}." for measurement, nouns in by_measurement.items()]
