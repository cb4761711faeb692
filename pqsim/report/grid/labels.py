"""A study in words: what its points are called, and the sentences and tables that every study's report shares."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from pqsim.report.common.document import Bullets, Table, Valued
from pqsim.report.common.target_words import doubt, missed
from pqsim.report.common.words import (
    TimeUnit,
    against,
    counted,
    ends,
    faster,
    limit,
    listed,
    percent,
    plus_minus,
    short_key,
    size_or_blank,
    times,
    trouble,
)
from pqsim.report.grid.reasons import reasons
from pqsim.studies.grid.knife_edges import KnifeEdge, knife_edge, quantity
from pqsim.studies.grid.points import RIVAL, VARIANT, Outcome
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import DONE, downgraded, status, target_column, total

PRESENT = "the present setting"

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
        """What the points are judged by, as a heading. A percentile, such as p95, gets no capital."""
        return self.subject if self.subject.startswith("p") else self.subject[0].upper() + self.subject[1:]

    @property
    def subject(self) -> str:
        """The same, within a sentence."""
        objective = self.study.objective
        if objective.target:
            return f"net {objective.name}" if objective.wait_s else objective.name
        return f"mean response of {objective.job}" if objective.job else "elapsed time"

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
    def baseline(self) -> str:
        """What every speed-up is against."""
        assert self.study.serial
        is_one_of_several = len({id(outcome.serial) for outcome in self.study.outcomes}) > 1
        return f"the {'quickest ' if is_one_of_several else ''}serial run, {self.unit.estimate(*self.study.serial)}"

    def key(self, key: str) -> str:
        return short_key(key, self.study.grid.axes)

    def setting(self, key: str, value: Any) -> str:
        if key in (RIVAL, VARIANT):
            return str(value)
        if key == self._striping_key and str(value).lower() in _LAYOUTS:
            return _LAYOUTS[str(value).lower()]
        return f"{self._opening(key)}{value}"

    def _opening(self, key: str) -> str:
        """The words before a key's value."""
        if self._striping_key and key == self._striping_key.replace(".striping", ".stripe_size"):
            return "stripe size "
        return "DOP " if key == "dop" else f"{self.key(key)}="

    def value(self, outcome: Outcome, key: str) -> str:
        return str(outcome.settings[key]) if self._matters(outcome, key) else "any"

    def name(self, outcome: Outcome, keys: Sequence[str] | None = None) -> str:
        """An outcome by those of these keys that matter to it; by default, of all that take several values."""
        if outcome is self.study.present and not outcome.settings:
            return PRESENT
        keys = (self.study.grid.others() or list(self.study.grid.axes)) if keys is None else keys
        keys = sorted((key for key in keys if self._matters(outcome, key)), key=lambda key: key == "dop")
        return ", ".join(self.setting(key, outcome.settings[key]) for key in keys)

    def _matters(self, outcome: Outcome, key: str) -> bool:
        """Whether a key affects an outcome. A key that affects no point is kept, or they would all have one name."""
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
        """Some outcomes by these keys, as in "cores=4, stripe_size=64k or 1M", or "4M or more"."""
        differing = self.differing(outcomes, keys)
        if len(differing) > 1:
            return f"{self.name(outcomes[0], keys)} {joint} {counted(len(outcomes) - 1, 'other combination')}"
        outcomes, is_open_ended = self._in_order(outcomes, differing)
        first, *rest = dict.fromkeys(self.name(outcome, differing) for outcome in outcomes)
        if is_open_ended and joint == "or":
            rest = ["more"]
        values = listed([first, *(each.removeprefix(self._opening(differing[0])) for each in rest)], joint=joint)
        return ", ".join(filter(None, [self.name(outcomes[0], [key for key in keys if key not in differing]), values]))

    def _in_order(self, outcomes: Sequence[Outcome], keys: Sequence[str]) -> tuple[Sequence[Outcome], bool]:
        """Smallest first, if they differ in a quantity; and whether they have just its largest values."""
        values = {o: value for key in keys for o in self.study.outcomes if (value := quantity(o, key)) is not None}
        if not all(outcome in values for outcome in outcomes):
            return outcomes, False
        ours = {values[outcome] for outcome in outcomes}
        others = set(values.values()) - ours
        return sorted(outcomes, key=values.__getitem__), len(ours) > 1 and max(others, default=math.inf) < min(ours)

    @cached_property
    def leaders(self) -> list[Outcome]:
        """The best and all that are as good."""
        return self.distinct(self.study.leaders)

    @property
    def winner(self) -> Outcome | None:
        return self.leaders[0] if len(self.leaders) == 1 else None

    @cached_property
    def choices(self) -> list[Outcome]:
        return self.distinct(self.study.choices)

    @cached_property
    def knife_edge(self) -> KnifeEdge | None:
        """If the first choice is one."""
        return knife_edge(self.study, self.choices[0]) if self.choices else None

    def estimate(self, outcome: Outcome) -> str:
        return self.unit.estimate(*self.study.time(outcome))

    def outcome(self, outcome: Outcome) -> str:
        """The time, with its gain, any downgrade and any target that is not surely met."""
        misses = f"missing {listed(missed(outcome.result))}" if missed(outcome.result) else ""
        time = self.estimate(outcome) + (f" ({self.subject})" if self.study.objective.target else "")
        close = f"though {doubt(outcome.result)}" if doubt(outcome.result) else ""
        return ", ".join(filter(None, [time, self._gain(outcome), trouble(outcome.result), misses, close]))

    def _gain(self, outcome: Outcome) -> str:
        """Over the present setting or, if there is none to beat, over the quickest serial run."""
        study = self.study
        if self.against_present(outcome) and study.present and study.time(outcome).beats(study.time(study.present)):
            return f"{self.against_present(outcome)} than {PRESENT}"
        if study.curves and study.serial and study.time(outcome).beats(study.serial) and outcome.settings:
            return f"{times(study.serial.value_s / study.time(outcome).value_s)} as fast as serial"
        return ""

    def against_present(self, outcome: Outcome) -> str:
        """Empty unless both did all their work."""
        study = self.study
        present = study.present
        if present is None or len(study.objective.ranked([outcome, present])) < 2:
            return ""
        return Valued.of(PRESENT, 1) if outcome is present else against(study.time(outcome), study.time(present))

    def speedup(self, outcome: Outcome) -> str:
        return times(ratio) if (ratio := self.study.speedup(outcome)) else ""

    def cell(self, outcome: Outcome, with_interval: bool = False) -> str:
        """The time without its unit, starred if downgraded; or why there is none."""
        if status(outcome.result) != DONE:
            return status(outcome.result)
        value, uncertainty = (each_s / self.unit.seconds for each_s in self.study.time(outcome))
        return plus_minus(value, uncertainty if with_interval else 0) + star(outcome)

    def contrast(self, quick: Outcome, slow: Outcome) -> Bullets | None:
        """Why one outcome beats another, if it does."""
        if status(slow.result) != DONE or not self.study.time(quick).beats(self.study.time(slow)):
            return None
        (ours, theirs), common = self.apart([quick, slow])
        where = f", both with {common}" if common else ""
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

    def ranking(self) -> list[Outcome]:
        """The distinct outcomes: those that did their work, best first, and then the rest."""
        return self.distinct([*self.study.ranked, *self.study.outcomes])

    def points(self, outcomes: Sequence[Outcome], most: int = 1000) -> Table:
        """A row for each outcome."""

        def busiest(outcome: Outcome, kind: str) -> str:
            return percent(max((d.utilization for d in outcome.result.devices if d.kind == kind), default=0))

        grid = self.study.grid
        table = Table.of(
            outcomes,
            {self.key(key): partial(self.value, key=key) for key in grid.others() or grid.axes}
            | {
                self.measure: lambda o: self.estimate(o) if status(o.result) == DONE else "",
                "Against present": self.against_present,
                "Speed-up": self.speedup,
                "Limited by": lambda o: limit(o.result) if status(o.result) == DONE else "",
                "CPU": lambda o: busiest(o, "cpu"),
                "Busiest disk": lambda o: busiest(o, "disk"),
                "Spilled": lambda o: size_or_blank(total(o.result, "temp_written_bytes")),
                "Note": problems_of,
            },
            most=most,
        )
        return table.noting(f"Speed-up is over {self.baseline}." if self.study.serial else "")

    def to_dict(self, answer: Sequence[str]) -> dict[str, Any]:
        """The study as `--format json` prints it."""
        study = self.study
        objective = study.objective
        edge = self.knife_edge
        if objective.target:
            column = f"{target_column(objective.target)}.actual"
        else:
            column = f"jobs.{objective.job}.mean_s" if objective.job else "active_s" if objective.batch else "elapsed_s"
        return {
            "answer": " ".join(answer),
            "keys": list(study.grid.axes),
            "judged_by": column,
            "winner": self.winner.settings if self.winner else None,
            "leaders": [outcome.settings for outcome in self.leaders],
            "knees": [curve.knee.outcome.settings for curve in study.curves if curve.knee],
            "knife_edge": edge and {name: each and each.settings for name, each in vars(edge).items()},
            "present": study.present
            and {"settings": study.present.settings, "time_s": study.time(study.present).value_s},
            "points": study.rows(),
        }


def problems_of(outcome: Outcome) -> str:
    """What went wrong, if anything did."""
    misses = [f"misses {each}" for each in missed(outcome.result)]
    return listed(filter(None, [trouble(outcome.result), *misses, doubt(outcome.result)]))


def star(outcome: Outcome) -> str:
    """The mark of a time that was taken at a lower DOP than asked for."""
    return "*" if downgraded(outcome.result) else ""
