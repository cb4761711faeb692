"""What a run's answer takes from its scenario and not from its result: times of day, and an import's notes."""

from pqsim.model.result import Result
from pqsim.spec.display import format_clock, format_seconds
from pqsim.spec.scenario import Scenario

_MOST_DEADLINES = 5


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
