"""Quantities as DBAs write them, read into bytes, seconds and plain numbers."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

_DECIMAL = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12, "p": 10**15}
_BINARY = {prefix: 1024**power for power, prefix in enumerate(_DECIMAL)}
_SIZES = {p + suffix: n for p, n in _BINARY.items() for suffix in ("", "b", "ib")}
_CAPACITIES = _SIZES | {p + suffix: n for p, n in _DECIMAL.items() for suffix in ("", "b")}
_RATES = {f"{unit}/s": n for unit, n in _CAPACITIES.items() if unit} | {f"{p}bit/s": n / 8 for p, n in _DECIMAL.items()}
_TIMES = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400}


def _reader(units: dict[str, Any], example: str, whole: bool = False) -> Callable[[object], float]:
    def read(value: object) -> float:
        match = re.fullmatch(r"([\d.]+(?:e[-+]?\d+)?)\s*(.*)", str(value).strip().lower())
        if not match or match[2] not in units:
            raise ValueError(f"cannot read {value!r}: write it like {example}")
        number = float(match[1]) * units[match[2]]
        return round(number) if whole else number

    return read


def _time_of_day_s(value: object) -> float:
    hours, minutes = str(value).split(":")
    return int(hours) * 3600 + int(minutes) * 60


def _window(value: object) -> tuple[float, float]:
    start_s, end_s = map(_time_of_day_s, str(value).split("-"))
    return start_s, end_s if end_s > start_s else end_s + 86400


def _indices(value: object) -> object:
    if isinstance(value, list | tuple):
        return value
    first, _, last = str(value).partition("..")
    return range(int(first), int(last or first) + 1)


_seconds = _reader(_TIMES, "8 ms")

Size = Annotated[int, BeforeValidator(_reader(_SIZES, "64k", whole=True)), Field(ge=0)]
"""Bytes, binary however spelt."""
Capacity = Annotated[int, BeforeValidator(_reader(_CAPACITIES, "600 GB", whole=True)), Field(gt=0)]
"""Bytes, as data sheets mean them."""
Rate = Annotated[float, BeforeValidator(_reader(_RATES, "180 MB/s")), Field(gt=0)]
"""Bytes a second."""
Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0)]
Moment = Annotated[float, BeforeValidator(lambda v: _time_of_day_s(v) if ":" in str(v) else _seconds(v))]
"""Seconds from the start of the simulation, which is midnight: `10 s` or `22:00`."""
Window = Annotated[tuple[float, float], BeforeValidator(_window)]
"""Two moments; the second falls on the next day if need be."""
Hertz = Annotated[float, BeforeValidator(_reader({p + "hz": n for p, n in _DECIMAL.items()}, "2.6 GHz")), Field(gt=0)]
Count = Annotated[int, BeforeValidator(_reader(_DECIMAL, "40M", whole=True)), Field(ge=0)]
Number = Annotated[float, BeforeValidator(_reader(_DECIMAL, "1.5")), Field(ge=0)]
Share = Annotated[float, BeforeValidator(_reader({"": 1, "%": 0.01}, "10%")), Field(ge=0, le=1)]
Frequency = Annotated[float, BeforeValidator(_reader({f"/{u}": 1 / n for u, n in _TIMES.items()}, "5/s")), Field(gt=0)]
"""Events a second."""
Indices = Annotated[tuple[int, ...], BeforeValidator(_indices)]
"""Numbers from zero: `0..11` or a list."""
