"""Nodes that take more CPU time than others for like work."""

from collections.abc import Sequence

import numpy as np

from pqsim.studies.calibration.runs import Run

SLOWDOWNS, CONTENTION = "hardware.node_slowdowns", "hardware.node_contention"

_UNLIKE = 1.2
_ALIKE_LOADS = 0.05  # loads closer than about twice this say nothing of how a node's slowness grows


class SlowNodes:
    """By instance, how much of its slowness is always there, and how much comes with each other busy core.

    Runs at different loads tell the two apart. One run cannot, and then each is given half.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self.instances = sorted({instance for run in runs for instance in run.node_cpu_s})
        seen = {instance: _sightings(instance, runs) for instance in self.instances}
        self.worst_excess = max((excess for own in seen.values() for _, excess in own), default=0)
        self._causes = {instance: _causes(own) for instance, own in seen.items()}

    def settings(self, instances: Sequence[int]) -> dict[str, str]:
        """For a machine made of these instances. There are none if the nodes are much alike."""
        if 1 + self.worst_excess < _UNLIKE or not instances:
            return {}
        always, by_load = zip(*(self._causes[instance] for instance in instances), strict=True)
        return {
            SLOWDOWNS: f"[{', '.join(f'{1 + each:.2f}' for each in always)}]",
            CONTENTION: f"[{', '.join(f'{min(1, each):.1%}' for each in by_load)}]",
        }


def _sightings(instance: int, runs: Sequence[Run]) -> list[tuple[float, float]]:
    """Its mean busy cores, and its excess over the quickest node, in each run that can compare it."""
    return [
        (own_s / run.elapsed_s, own_s / min(run.node_cpu_s.values()) - 1)
        for run in runs
        if (own_s := run.node_cpu_s.get(instance)) and len(run.node_cpu_s) > 1 and all(run.node_cpu_s.values())
    ]


def _causes(sightings: list[tuple[float, float]]) -> tuple[float, float]:
    if not sightings:
        return 0, 0
    loads, excesses = np.array(sightings).T
    terms = np.column_stack([np.ones(len(loads)), loads / loads.mean()])
    by_load = float(np.linalg.lstsq(terms, excesses, rcond=_ALIKE_LOADS)[0][1].clip(0, excesses.mean()))
    return float(excesses.mean()) - by_load, by_load / float(loads.mean())
