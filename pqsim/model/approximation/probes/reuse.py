"""Probes that the points of a study have in common, such as those of one machine under more and more users.

A probe follows from what its key holds and from nothing else, so a result is the same whether or not one was reused.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable

from pqsim.model.approximation.constants import FIRST_EVENTS, SAMPLE
from pqsim.model.approximation.loads import Load, Mix, PhaseLoad
from pqsim.model.approximation.probes.measurement import Measurement
from pqsim.model.approximation.probes.probe import Probed
from pqsim.oracle.site import Site


class _Kept(OrderedDict[Hashable, Probed]):
    """The probes that were used most recently, up to the size of a few hundred first ones: some tens of megabytes."""

    steps = 0.0

    def add(self, key: Hashable, probed: Probed) -> None:
        self[key] = probed
        self.steps += probed.steps
        while self.steps > SAMPLE * FIRST_EVENTS:
            self.steps -= self.popitem(last=False)[1].steps

    def clear(self) -> None:
        super().clear()
        self.steps = 0.0


_kept = _Kept()


class Reuse:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._has_company = len(site.jobs) > 1 or any(job.is_steady or job.sessions > 1 for job in site.jobs.values())
        self._database_key = ""

    def probed(self, mix: Mix, how: Hashable, make: Callable[[], Probed]) -> Probed:
        """`how` is all else that the probe depends on. Only mixes of phases are kept."""
        phases = [(load, count) for load, count in mix.members if isinstance(load, PhaseLoad)]
        # One statement on an idle machine is like another point only if both were downgraded to the same DOP.
        is_worth_it = self._has_company or any(_is_downgraded(load) for load, _ in phases)
        if not is_worth_it or len(phases) < len(mix.members):
            return make()
        key = self._database(), how, mix.spent, *((_key(load), count) for load, count in phases)
        if probed := _kept.get(key):
            _kept.move_to_end(key)
            measurements: dict[Load, Measurement] = {
                new: probed.measurements[old] for (old, _), (new, _) in zip(probed.mix.members, phases, strict=True)
            }
            return probed._replace(mix=mix, measurements=measurements)
        probed = make()
        _kept.add(key, probed)
        return probed

    def _database(self) -> str:
        if not self._database_key:
            written = self._site.scenario.as_written()
            # The DOP that a statement asks for acts only through the servers that it gets, which are in `_key`.
            statements = {name: keys | {"dop": None} for name, keys in written["statements"].items()}
            self._database_key = repr([statements, *map(written.get, ("hardware", "database", "failures", "costs"))])
            self._database_key += repr({repr(job.parameters): 0 for job in self._site.jobs.values()})
        return self._database_key


def _is_downgraded(load: PhaseLoad) -> bool:
    cursor = load.work.cursor
    return 0 < load.work.servers < cursor.request.dop * cursor.sets


def _key(load: PhaseLoad) -> Hashable:
    work = load.work
    job = work.cursor.job
    stages = [
        (stage.nodes, stage.input_bytes.tobytes(), tuple(stage.cycles), *(tuple(due.counts) for due in demands))
        for stage, demands in zip(work.phase.stages, work.demands, strict=True)
    ]
    places = [(piece.start_bytes, piece.size_bytes) for segment in load.segments for piece in segment.pieces]
    session = repr(job.parameters), job.temp_tablespace, job.is_steady, bool(job.arrivals_per_s or job.think_time_s)
    return load.name, load.home, work.servers, work.enlists, work.scan_miss_share, *session, *stages, *places
