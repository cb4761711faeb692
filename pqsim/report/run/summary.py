"""One simulation, explained: the answer, then its causes, then the evidence."""

from collections.abc import Sequence
from statistics import fmean

from pqsim.model.result import Device, Result
from pqsim.report.common.document import Bullets, Document, Section, Table
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import missed, named, simulated, targets_table
from pqsim.report.common.uncertainty import conversion_note, range_sections, range_sentence
from pqsim.report.common.words import counted, estimate, limit, listed, moment, percent, times
from pqsim.report.run import run_charts
from pqsim.report.run.job_tables import executions_table, jobs_table
from pqsim.report.run.oracle_views import LOAD_COLUMNS, detail_sections
from pqsim.spec.display import format_clock, format_rate, format_seconds, format_size
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.ranges import Range, headline_objective
from pqsim.studies.measures import (
    DONE,
    MET,
    NEGLIGIBLE_SHARE,
    OVERLOADED,
    TOO_CLOSE,
    active_s,
    count_with,
    device_groups,
    downgraded,
    error_codes,
    first_start_s,
    status,
    wait_shares,
)

_HOUR_S = 3600
_MOST_NOTES = 12
_LEAST_SHOWN_S = 1e-6
_LITTLE_GAIN = 1.1
_NEARLY_IDLE = 0.05
_MOST_DEADLINES = 5


def run_document(title: str, scenario: Scenario, result: Result, expected: Range | None = None) -> Document:
    memory = f"Peak memory {format_size(result.peak_memory_bytes)} on the fullest node, SGA included"
    temp = f"peak temp {format_size(result.peak_temp_bytes)}" if result.peak_temp_bytes else "no temp used"
    return Document(
        title,
        _answer(scenario, result, expected),
        [
            Section("Findings", [Bullets([finding.text for finding in result.findings])]),
            Section("Targets", [targets_table(result.targets)]),
            Section("Devices", [_devices(result), run_charts.disk_load({"": result})]),
            Section("Where the processes' time went", [run_charts.waits(result), _waits(result)]),
            Section("Memory and temp", [f"{memory}; {temp}.", _spills(result)]),
            Section("Load, as an AWR report counts it", [_load(scenario, result)]),
            Section("Jobs", [jobs_table(result)]),
            Section("Executions", [executions_table(result), *run_charts.servers(result)]),
            Section("Guessed or left out by the import", [_import_notes(scenario, result)]),
            *range_sections({"": expected} if expected else {}),
            assumptions([result]),
            *detail_sections(result),
        ],
    )


def _answer(scenario: Scenario, result: Result, expected: Range | None) -> list[str]:
    """How long it took, how far that may be out, what limited it, and what would limit it next."""
    opening = [_headline(result)]
    name = headline_objective(scenario, result).job
    job = next((job for job in result.jobs if job.name == name), None)
    if job and job.mean_s and status(result) == DONE:
        mean = estimate(job.mean_s, job.uncertainty_s)
        takes = (
            f"{job.name} takes {mean}" if job.executions <= 1 else f"An execution of {job.name} takes {mean} on average"
        )
        opening = [
            f"{takes}; the workload is limited by {limit(result)}.",
            f"The whole run, with the waits that its schedule sets, ends at {_clock(result.elapsed_s)}.",
        ]
    opening += [
        _verdict(result),
        deadlines_by_the_clock(scenario, result),
        range_sentence(expected) if expected else "",
    ]
    return [sentence for sentence in (*opening, conversion_note(scenario), _limits(result), _next(result)) if sentence]


def _load(scenario: Scenario, result: Result) -> Table:
    """Only for a scenario that was imported from an AWR report, to compare with that report."""
    is_from_report = any(statement.plan[0].totals for statement in scenario.statements.values())
    return Table.of([result.load] if is_from_report else [], LOAD_COLUMNS)


def _import_notes(scenario: Scenario, result: Result) -> Bullets:
    notes = import_notes(scenario, result)
    if len(notes) > _MOST_NOTES:
        notes = [*notes[:_MOST_NOTES], f"And {len(notes) - _MOST_NOTES} more, under `imports` in the scenario."]
    return Bullets(notes)


def _headline(result: Result) -> str:
    time = estimate(active_s(result), result.uncertainty_s)
    if start_s := first_start_s(result):
        time += f" from its start at {_clock(start_s)}"
    if status(result) == OVERLOADED:
        jobs = listed(job.name for job in result.jobs if job.overloaded) or "the workload"
        return f"Overloaded: the machine cannot keep up with {jobs}. The run ended after {time}."
    if status(result) != DONE:
        failed = sum(job.failed for job in result.jobs)
        executions = sum(job.executions for job in result.jobs)
        errors = listed(error_codes(result))
        return f"{failed:,.0f} of {counted(executions, 'execution')} failed with {errors}. The run ended after {time}."
    return f"Takes {time}, limited by {limit(result)}."


def _clock(time_s: float) -> str:
    """A time of day, with time 0 at midnight; or, in the first hour, a length of time."""
    return format_seconds(time_s) if time_s < _HOUR_S else moment(time_s)


def _verdict(result: Result) -> str:
    close = [target for target in result.targets if target.is_close]
    sentences = []
    if misses := missed(result):
        sentences.append(f"It misses {listed(misses)}.")
    elif len(result.targets) == 1 and not close:
        sentences.append("The target is met.")
    elif met := count_with(result, MET):
        sentences.append(f"{met} of {len(result.targets)} targets met." if close else "All targets are met.")
    if close:
        figures = listed(f"{simulated(target)} against {named(target)}" for target in close)
        sentences.append(f"It is {TOO_CLOSE}: {figures}.")
    if downgraded(result):
        sentences.append(f"{counted(downgraded(result), 'execution')} got a lower DOP than asked for.")
    return " ".join(sentences)


def _limits(result: Result) -> str:
    shares = [f"{each.name} for {percent(each.share)}" for each in result.limits if each.share >= 0.05]
    return f"The pace was set by {listed(shares)} of the time." if len(shares) > 1 else ""


def _next(result: Result) -> str:
    if (headroom := result.headroom) is None:
        return ""
    if headroom.utilization < _NEARLY_IDLE:
        return "No other limit is close."
    next_limit = f"Next would be {headroom.name}, {percent(headroom.utilization)} busy"
    if headroom.speedup < _LITTLE_GAIN:
        return f"{next_limit}: so close behind that relieving {limit(result)} alone would gain little."
    return f"{next_limit}: relieving {limit(result)} could make it at most {times(headroom.speedup)} faster."


def _devices(result: Result) -> Table:
    def per_request(group: Sequence[Device], measure: str) -> str:
        requests = sum(d.requests for d in group)
        mean_s = sum(getattr(d, measure) * d.requests for d in group) / requests if requests else 0
        return format_seconds(mean_s) if mean_s >= _LEAST_SHOWN_S else ""

    def count(group: Sequence[Device]) -> str:
        noun = {"cpu": "node", "interconnect": "one-way link"}.get(group[0].kind)
        return counted(len(group), noun) if noun else str(len(group))

    def seeking(group: Sequence[Device]) -> str:
        seeks = sum(d.seek_share * d.utilization for d in group)
        return percent(seeks / sum(d.utilization for d in group)) if seeks else ""

    def rate(group: Sequence[Device]) -> str:
        moved_bytes = sum(d.moved_bytes for d in group)
        return format_rate(moved_bytes / busy_s) if moved_bytes and busy_s else ""

    busy_s = active_s(result)
    groups = [group for group in device_groups(result).values() if any(d.utilization > NEGLIGIBLE_SHARE for d in group)]
    return Table.of(
        sorted(groups, key=lambda group: -max(d.utilization for d in group)),
        {
            "Group": lambda group: group[0].group,
            "Count": count,
            "Busy": lambda group: percent(fmean(d.utilization for d in group)),
            "Busiest": lambda group: percent(max(d.utilization for d in group)),
            "Service": lambda group: per_request(group, "mean_service_s"),
            "Queueing": lambda group: per_request(group, "mean_wait_s"),
            "Seeking": seeking,
            "Throughput": rate,
        },
    )


def _waits(result: Result) -> Table:
    shares = wait_shares(result)
    return Table.of(
        shares,
        {
            "Event": str,
            "Time": lambda event: format_seconds(result.waits_s[event]),
            "Share": lambda event: percent(shares[event]),
        },
    )


def _spills(result: Result) -> Table:
    return Table.of(
        result.spills,
        {
            "Spill": lambda s: f"{s.statement}: {s.step}",
            "Written": lambda s: format_size(s.written_bytes),
            "Passes": lambda s: str(s.passes),
            "Area": lambda s: format_size(s.area_bytes),
            "For one pass": lambda s: format_size(s.one_pass_bytes),
            "For no spill": lambda s: format_size(s.needed_bytes),
            "To avoid it": lambda s: s.cure,
        },
        most=10,
    )


def deadlines_by_the_clock(scenario: Scenario, result: Result) -> str:
    """As in "report ends at 06:30, 30 min late.", the latest first. Empty if the scenario names no time of day."""
    if not any(job.names_a_time_of_day for job in scenario.workload.values()):
        return ""
    jobs = scenario.jobs()
    deadlines = [target for target in result.targets if target.measure == "deadline" and target.sound]
    sentences = []
    for target in sorted(deadlines, key=lambda each: each.limit - each.actual)[:_MOST_DEADLINES]:
        late_s = target.actual - target.limit
        end = format_clock(jobs[target.job].earliest_s + target.actual)
        sentences.append(
            f"{target.job} ends at {end}, {format_seconds(abs(late_s))} {'late' if late_s > 0 else 'early'}."
        )
    return " ".join(sentences)


def import_notes(scenario: Scenario, result: Result) -> list[str]:
    """What the import of each statement that ran had to guess or leave out."""
    records = scenario.imports.statements
    names = dict.fromkeys(each.statement for each in result.executions)
    return [f"{name}: {note}" for name in names if name in records for note in records[name].notes]
