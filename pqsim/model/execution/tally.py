"""Running totals. Counting never changes the outcome."""

from collections import defaultdict
from dataclasses import dataclass

from pqsim.model.hardware.device import Cause


@dataclass(slots=True)
class Traffic:
    reads: float = 0
    read_bytes: float = 0
    writes: float = 0
    written_bytes: float = 0

    def count(self, write: bool, requests: float, size_bytes: float) -> None:
        if write:
            self.writes += requests
            self.written_bytes += size_bytes
        else:
            self.reads += requests
            self.read_bytes += size_bytes

    def add(self, other: "Traffic", times: float = 1) -> None:
        self.count(False, times * other.reads, times * other.read_bytes)
        self.count(True, times * other.writes, times * other.written_bytes)


class Tally:
    """Over all executions, each counted as many times as it stands for."""

    def __init__(self) -> None:
        self.waits_s: defaultdict[str, float] = defaultdict(float)
        self.causes_s: defaultdict[Cause, float] = defaultdict(float)
        self.traffic: defaultdict[str, Traffic] = defaultdict(Traffic)  # by tablespace
        self.temp_bytes = self.peak_temp_bytes = 0.0
        self.leading_cpu_s = 0.0  # of the busiest process in each phase
