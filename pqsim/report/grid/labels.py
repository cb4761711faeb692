"""A study in words: what its points are called, and the sentences and tables that every study's report shares."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from pqsim.report.common.document import Bullets, Table
from pqsim.report.common.targets import missed
from pqsim.report.common.words import (
    TimeUnit,
    counted,
    ends,
    faster,
    limit,
    listed,
    percent,
    short_key,
    size_or_blank,
    times,
    trouble,
)
from pqsim.report.grid.contrast import reasons
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.points import RIVAL, VARIANT, Outcome, group
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import DONE, downgraded, status, total

_LAYOUTS = {
    "none": "no striping",
    "oracle": "Oracle striping",
    "os": "OS striping",
    "both": "Oracle over OS striping",
    "asm": "ASM",
}


@dataclass(frozen=True)
class StudyLabels:
    """Words one study, so that its points have the same names and its times the same unit throughout a report."""

    study: Study

    @cached_property
    def unit(self) -> TimeUnit:
        """The unit of all the study's times."""
        return TimeUnit.fitting(self.study.time((self.study.ranked or self.study.outcomes)[0]).value_s)

    @property
    def measure(self) -> str:
        """What the points are judged by."""
        job = self.study.objective.job
        return f"Mean response of {job}" if job else "Elapsed time"

    @property
    def measure_label(self) -> str:
        return f"{self.measure} ({self.unit.name})"

    @cached_property
    def _striping_key(self) -> str | None:
        """The key that varies the tables' layout, if it needs no tablespace's name to be understood."""
        spaces = self.study.outcomes[0].scenario.database.tablespaces
        names = [name for name, space in spaces.items() if space.is_for_tables]
        return f"database.tablespaces.{names[0]}.striping" if len(names) == 1 else None

    @property
    def _starts_late(self) -> bool:
        return bool(self.study.objective.batch)

    @property
    def _has_several_serials(self) -> bool:
        return len({id(outcome.serial) for outcome in self.study.outcomes}) > 1

    def key(self, key: str) -> str:
        return short_key(key, self.study.grid.axes)

    def setting(self, key: str, value: Any) -> str:
        if key in (RIVAL, VARIANT):
            return str(value)
        if key == self._striping_key and str(value).lower() in _LAYOUTS:
            return _LAYOUTS[str(value).lower()]
        return f"DOP {value}" if key == "dop" else f"{self.key(key)}={value}"

    def value(self, outcome: Outcome, key: str) -> str:
        return str(outcome.settings[key]) if self._matters(outcome, key) else "any"

    def name(self, outcome: Outcome, keys: Sequence[str] | None = None) -> str:
        """An outcome by those of these keys that matter to it; by default, of all that take several values."""
        keys = (self.study.grid.others() or list(self.study.grid.axes)) if keys is None else keys
        keys = sorted((key for key in keys if self._matters(outcome, key)), key=lambda key: key == "dop")
        return ", ".join(self.setting(key, outcome.settings[key]) for key in keys)

    def _matters(self, outcome: Outcome, key: str) -> bool:
        """A stripe size is nothing to an unstriped layout. A key that no point uses still has to tell them apart."""
        return key not in outcome.unused or key in self._unused_throughout

    @cached_property
    def _unused_throughout(self) -> Mapping[str, str]:
        return self.study.grid.unused

    def distinct(self, outcomes: Iterable[Outcome]) -> list[Outcome]:
        """Of outcomes that differ only in keys that do not matter to them, the first."""
        firsts: dict[str, Outcome] = {}
        for outcome in outcomes:
            firsts.setdefault(self.name(outcome), outcome)
        return list(firsts.values())

    def differing(self, outcomes: Sequence[Outcome], keys: Iterable[str]) -> list[str]:
        return [key for key in keys if len({self.value(outcome, key) for outcome in outcomes}) > 1]

    def apart(self, outcomes: Sequence[Outcome]) -> tuple[list[str], str]:
        """Names for some outcomes by the keys on which they differ, and a name for what they have in common."""
        differing = self.differing(outcomes, self.study.grid.axes)
        return [self.name(o, differing) for o in outcomes], self.name(outcomes[0], self.study.grid.others(*differing))

    def several(self, outcomes: Sequence[Outcome], keys: Sequence[str], joint: str = "and") -> str:
        """Some outcomes by their values of these keys, as in "cores=4, stripe_size=64k or 1M"."""
        differing = self.differing(outcomes, keys)
        if len(differing) > 1:
            return f"{self.name(outcomes[0], keys)} {joint} {counted(len(outcomes) - 1, 'other combination')}"
        first, *rest = dict.fromkeys(self.name(outcome, differing) for outcome in outcomes)
        values = listed([first, *(each.removeprefix(f"{self.key(differing[0])}=") for each in rest)], joint=joint)
        return ", ".join(filter(None, [self.name(outcomes[0], [key for key in keys if key not in differing]), values]))

    @cached_property
    def leaders(self) -> list[Outcome]:
        """The quickest and all that it does not beat."""
        return self.distinct(self.study.leaders)

    @property
    def winner(self) -> Outcome | None:
        return self.leaders[0] if len(self.leaders) == 1 else None

    @cached_property
    def choices(self) -> list[Outcome]:
        """The points that one might choose, best first. Of a line along the DOP, that is its knee or its quickest."""
        study = self.study
        if not study.curves:
            return self.distinct(study.ranked)
        bests = {best: curve for curve in study.curves for best in study.objective.ranked(curve.outcomes)[:1]}
        return self.distinct(knee.outcome if (knee := bests[o].knee) else o for o in study.ranked if o in bests)

    def estimate(self, outcome: Outcome) -> str:
        return self.unit.estimate(*self.study.time(outcome))

    def outcome(self, outcome: Outcome) -> str:
        """The time, with its speed-up, any downgrade and any target missed."""
        ratio = None if outcome.serial is outcome.result else self.study.objective.speedup(outcome)
        gain = f"{times(ratio)} as fast as serial" if ratio else ""
        misses = f"missing {listed(missed(outcome.result))}" if missed(outcome.result) else ""
        return ", ".join(filter(None, [self.estimate(outcome), gain, trouble(outcome.result), misses]))

    def cell(self, outcome: Outcome) -> str:
        """The time as a bare number, starred if downgraded; or why there is none."""
        if status(outcome.result) != DONE:
            return status(outcome.result)
        return self.unit.number(self.study.time(outcome).value_s) + star(outcome)

    def contrast(self, quick: Outcome, slow: Outcome) -> Bullets | None:
        """Why one outcome beats another, if it does."""
        if status(slow.result) != DONE or not self.study.time(quick).beats(self.study.time(slow)):
            return None
        (ours, theirs), common = self.apart([quick, slow])
        where = f" (at {common})" if common else ""
        return Bullets(reasons(quick.result, slow.result), f"Why {ours} beats {theirs}{where}")

    def findings(self, outcome: Outcome) -> Bullets:
        return Bullets([finding.text for finding in outcome.result.findings], f"What holds back {self.name(outcome)}")

    def margins(self, rivals: Mapping[str, Outcome]) -> str:
        """How the quickest of all compares with the first and last of some that it beats, by name."""
        best_s = self.study.time(self.study.ranked[0]).value_s
        return listed(
            f"{faster(best_s, self.study.time(outcome).value_s)} than {name} ({self.estimate(outcome)})"
            for name, outcome in ends(list(rivals.items()))
        )

    def caveats(self) -> list[str]:
        """What a reader must know before trusting the ranking."""
        outcomes = self.study.outcomes
        of_all = f"of {counted(len(outcomes), 'point')}"
        failures = Counter(status(o.result) for o in outcomes if status(o.result) != DONE)
        sentences = [
            f"{count} {of_all} {'failed with' if what.startswith('ORA-') else 'ended'} {what} and cannot win."
            for what, count in failures.items()
        ]
        if count := sum(bool(downgraded(o.result)) for o in outcomes):
            sentences.append(f"{count} {of_all} ran with a lower DOP than asked for.")
        if count := sum(bool(missed(o.result)) for o in outcomes):
            sentences.append(f"{count} {of_all} missed a target.")
        if len({_work(rival[0].scenario) for rival in group(outcomes, [RIVAL])}) > 1:
            sentences.append("The rivals differ in their statements or tables, so they may not be doing the same work.")
        if self.study.objective.job:
            sentences.append(f"Times are the mean response of job {self.study.objective.job}; --by names another.")
        elif self._starts_late:
            sentences.append("Times count only while a batch job runs.")
        return list(filter(None, [self._instead(), " ".join(sentences)]))

    def _instead(self) -> str:
        """What meets the targets, where the point that would be chosen for its time does not."""
        meeting = [outcome for outcome in self.study.ranked if not missed(outcome.result)]
        if not meeting or not missed(self.choices[0].result):
            return ""
        sentence = f"The quickest that meets every target is {self.name(meeting[0])}: {self.estimate(meeting[0])}."
        line = next((curve.outcomes for curve in self.study.curves if meeting[0] in curve.outcomes), meeting)
        lowest = next(outcome for outcome in line if outcome in meeting)
        return sentence if lowest is meeting[0] else f"{sentence} The lowest DOP that does: {self.name(lowest)}."

    def ranking(self) -> list[Outcome]:
        """The distinct outcomes: those that did their work, quickest first, and then the rest."""
        return self.distinct([*self.study.ranked, *self.study.outcomes])

    def points(self, outcomes: Sequence[Outcome], most: int = 1000) -> Table:
        """A row for each outcome."""

        def busiest(outcome: Outcome, kind: str) -> str:
            return percent(max((d.utilization for d in outcome.result.devices if d.kind == kind), default=0))

        grid, speedup = self.study.grid, self.study.objective.speedup
        table = Table.of(
            outcomes,
            {self.key(key): partial(self.value, key=key) for key in grid.others() or grid.axes}
            | {
                self.measure: lambda o: self.estimate(o) if status(o.result) == DONE else "",
                "Speed-up": lambda o: times(ratio) if (ratio := speedup(o)) else "",
                "Limited by": lambda o: limit(o.result) if status(o.result) == DONE else "",
                "CPU": lambda o: busiest(o, "cpu"),
                "Busiest disk": lambda o: busiest(o, "disk"),
                "Spilled": lambda o: size_or_blank(total(o.result, "temp_written_bytes")),
                "Note": mishaps,
            },
            most=most,
        )
        note = "Each speed-up is against the row's own settings at DOP 1."
        return table.noting(note) if self._has_several_serials else table

    def to_dict(self, answer: Sequence[str]) -> dict[str, Any]:
        """The study as `--format json` prints it."""
        study, whole = self.study, "active_s" if self._starts_late else "elapsed_s"
        return {
            "answer": " ".join(answer),
            "keys": list(study.grid.axes),
            "judged_by": f"jobs.{study.objective.job}.mean_s" if study.objective.job else whole,
            "winner": self.winner.settings if self.winner else None,
            "leaders": [outcome.settings for outcome in self.leaders],
            "knees": [curve.knee.outcome.settings for curve in study.curves if curve.knee],
            "points": study.rows(),
        }


def mishaps(outcome: Outcome) -> str:
    """What went wrong, if anything did."""
    return listed(filter(None, [trouble(outcome.result), *(f"misses {each}" for each in missed(outcome.result))]))


def star(outcome: Outcome) -> str:
    """The mark of a time that was taken at a lower DOP than asked for."""
    return "*" if downgraded(outcome.result) else ""


def _work(scenario: Scenario) -> tuple[object, ...]:
    """What two rivals must share to be doing the same work."""
    sizes = sorted((name, table.size_bytes) for name, table in scenario.database.tables.items())
    return *sorted(scenario.statements), *sizes
