"""Quantities as DBAs write them, read into bytes, seconds and plain numbers, and written back without loss."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import time
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field, GetCoreSchemaHandler
from pydantic.fields import FieldInfo
from pydantic_core import CoreSchema, core_schema

from pqsim.spec import limits
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size
from pqsim.spec.errors import quoted

DAY_S = 86400

_DECIMAL = {prefix: Decimal(1000**power) for power, prefix in enumerate(("", "k", "m", "g", "t", "p"))}
_BINARY = {prefix: Decimal(1024**power) for power, prefix in enumerate(_DECIMAL)}
_COUNTS = _DECIMAL | {"thousand": _DECIMAL["k"], "million": _DECIMAL["m"], "billion": _DECIMAL["g"]}
_SIZES = {p + suffix: n for p, n in _BINARY.items() for suffix in ("", "b", "ib", "byte", "bytes")}
_CAPACITIES = _SIZES | {p + suffix: n for p, n in _DECIMAL.items() for suffix in ("", "b", "byte", "bytes")}
_BITS = {p + suffix: n / 8 for p, n in _DECIMAL.items() for suffix in ("bit", "bits")}
_CLOCKS = {p + "hz": n for p, n in _DECIMAL.items()}
_TIMES = {
    name: Decimal(seconds)
    for seconds, names in {
        "1e-9": "ns nsec nanosecond nanoseconds",
        "1e-6": "us \N{GREEK SMALL LETTER MU}s usec microsecond microseconds",
        "1e-3": "ms msec millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes",
        "3600": "h hr hrs hour hours",
        "86400": "d day days",
        "604800": "week weeks",
    }.items()
    for name in names.split()
}

_NUMBER_AND_UNIT = re.compile(r"([-+]?\.?\d[\d.,_ ]*(?:[eE][-+]?\d{1,3})?)\s*(\D*)")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_GROUPED_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}([,_ ])\d{3}(\1\d{3})*(\.\d+)?")
_LARGE_UNIT = re.compile(r"(?i)ghz|[tp]i?b?|gi?b(it)?(/s|ps)")
"""Thousands of these are rarer than a decimal comma."""
_TIME_OF_DAY = re.compile(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d))?")


@dataclass(frozen=True, eq=False)
class _Quantity:
    """One kind of number with its units."""

    noun: str
    example: str
    scale_of: Callable[[str], Decimal | None]
    """What one of a unit is worth; None if this kind has no such unit."""
    written_in: tuple[str, ...]
    """The units to write, in order of preference. One has a scale of 1."""
    whole: bool = False
    comes_in_thousands: bool = False
    """`1.200` of its smaller units is as likely to be a European's 1200 as a fraction with a needless zero."""

    def read(self, value: object) -> float:
        return _read(self, _normalized(value))

    def write(self, value: Any) -> Any:
        # In a union such as `Count | Literal["auto"]`, the other members' values come through here too.
        return _write(self, value) if isinstance(value, int | float) else value


def _normalized(value: object) -> str:
    """Text with no-break spaces, the micro sign and the like in their plain forms."""
    return " ".join(unicodedata.normalize("NFKC", str(value)).split())


# Cached because a sweep writes and reads the same scenario again for every point.
@lru_cache(maxsize=4096)
def _read(kind: _Quantity, text: str) -> float:
    match = _NUMBER_AND_UNIT.fullmatch(text) if len(text) < 100 else None
    if not match:
        raise ValueError(f"{quoted(text)} is not {kind.noun}: write it like {kind.example}")
    digits = match[1].strip()
    unit = match[2]
    number = _number(digits)
    scale = kind.scale_of(unit) if unit or number else Decimal(1)  # Zero is the same in every unit.
    if scale is None:
        fault = f"is not {kind.noun}" if unit else "needs a unit"
        raise ValueError(f"{quoted(text)} {fault}: write it like {kind.example}")
    number *= scale
    if number < 0:
        raise ValueError(f"{quoted(text)} must not be negative")
    if number > limits.MAGNITUDE or 0 < number < 1 / limits.MAGNITUDE:
        raise ValueError(f"{quoted(text)} is beyond what pqsim can simulate")
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) and (fix := _ambiguity_advice(kind, digits, unit)):
        raise ValueError(f"{quoted(text)} is ambiguous: {fix}")
    if not kind.whole:
        return float(number)
    if number < 1000 and number % 1:  # Larger ones are rounded: 1.1k is 1126.4 bytes.
        raise ValueError(f"{quoted(text)} is not a whole number: write it like {kind.example}")
    return round(number)


def _ambiguity_advice(kind: _Quantity, digits: str, unit: str) -> str | None:
    """What to write in place of digits such as `1.200` or `1,200`, if their mark may well mean the other thing."""
    thousands = re.sub("[.,]", "", digits)
    fraction = float(digits.replace(",", "."))
    is_large = _LARGE_UNIT.fullmatch(unit) is not None
    if "," in digits:
        return f"write {fraction:g} for a decimal fraction, or else {thousands}" if is_large else None
    fix = f"write {thousands} if the point marks thousands"
    if kind.whole and not unit:
        return fix
    return f"{fix}, or else {fraction:g}" if kind.comes_in_thousands and digits[-1] == "0" and not is_large else None


def _number(digits: str) -> Decimal:
    if _PLAIN_NUMBER.fullmatch(digits):
        return Decimal(digits)
    if _GROUPED_NUMBER.fullmatch(digits):
        return Decimal(re.sub("[,_ ]", "", digits))
    if re.fullmatch(r"\d+,\d+", digits):
        raise ValueError(f"{quoted(digits)} is ambiguous: write {digits.replace(',', '.')} for a decimal fraction")
    raise ValueError(f"{quoted(digits)} is ambiguous: write it with one decimal point at most and no other marks")


@lru_cache(maxsize=4096)
def _write(kind: _Quantity, value: float) -> str:
    """The value in the largest unit that gives it exactly in a few digits."""
    for unit in kind.written_in:
        number = value / float(kind.scale_of(unit.strip()) or 1)
        text = f"{number:.6g}{unit}"
        short = re.fullmatch(r"\d+(\.\d{1,2})?", f"{number:.6g}")
        if number >= 1 and short and _read(kind, text) == value:
            return text
    base = next(unit for unit in kind.written_in if kind.scale_of(unit.strip()) == 1)
    return f"{value!r}".removesuffix(".0") + base


def _any_case(units: Mapping[str, Decimal]) -> Callable[[str], Decimal | None]:
    return lambda unit: units.get(unit.lower())


def _split_ratio(unit: str) -> tuple[str, Decimal | None]:
    """`MB/s` or `MB per second` as what flows and the seconds that it takes."""
    amount, _, period = re.sub(r"(?i)\bper\b", "/", unit).partition("/")
    return amount.strip(), _TIMES.get(period.strip().lower())


def _rate_scale(unit: str) -> Decimal | None:
    amount, time_s = _split_ratio(re.sub(r"(?i)ps$", "/s", unit))
    # Only here does letter case carry meaning, so a unit typed all in one case may mean either.
    if re.fullmatch(r"[kmgt]b(/.*|ps)|[KMGT]BPS", unit):
        prefix = unit[0].upper()
        raise ValueError(f"{quoted(unit)} is ambiguous: write {prefix}B/s for bytes or {prefix}bit/s for bits")
    if re.fullmatch("[kKMGT]?b", amount):
        amount += "it"
    size = _BITS.get(amount.lower()) or _CAPACITIES.get(amount.lower())
    return size / time_s if amount and size and time_s else None


def _frequency_scale(unit: str) -> Decimal | None:
    amount, time_s = _split_ratio(unit)
    count = _COUNTS.get(amount.lower())
    return count / time_s if count and time_s else None


_SIZE = _Quantity(
    "a size", "64k or 16G", _any_case(_SIZES), ("P", "T", "G", "M", "k", ""), whole=True, comes_in_thousands=True
)
_CAPACITY = replace(
    _SIZE,
    example="600 GB",
    scale_of=_any_case(_CAPACITIES),
    written_in=(" PB", " TB", " GB", " TiB", " GiB", " MB", " B"),
)
_RATE = _Quantity(
    "a rate",
    "180 MB/s or 10 Gbit/s",
    _rate_scale,
    (" GB/s", " MB/s", " MiB/s", " kB/s", " B/s"),
    comes_in_thousands=True,
)
_SECONDS = _Quantity("a time", "8 ms, 30 s or 2 h", _any_case(_TIMES), (" h", " min", " s", " ms", " us", " ns"))
_HERTZ = _Quantity("a clock rate", "2.6 GHz", _any_case(_CLOCKS), (" GHz", " MHz", " Hz"), comes_in_thousands=True)
_COUNT = _Quantity("a count", "16 or 40M", _any_case(_COUNTS), ("T", "G", "M", ""), whole=True)
_INTEGER = _Quantity("a whole number", "128", _any_case(_BINARY), ("",), whole=True)
_KILOBYTES = _Quantity("a number of KB", "102400", _any_case({"": Decimal(1), "kb": Decimal(1)}), ("",), whole=True)
_NUMBER = _Quantity("a number", "1.5 or 400k", _any_case(_COUNTS), ("G", "M", ""))
_AMOUNT = replace(_NUMBER, comes_in_thousands=True)
_SHARE = _Quantity("a share", "10% or 0.1", {"": Decimal(1), "%": Decimal("0.01")}.get, ("%", ""))
_FREQUENCY = _Quantity("a frequency", "5/s or 100/min", _frequency_scale, ("/s", "/min", "/h", "/d"))


def _read_share(value: object) -> float:
    share = _SHARE.read(value)
    if share > 1:
        fix = f": write {share:g}% or {share / 100:g}" if share <= 100 and "%" not in str(value) else ""
        raise ValueError(f"{quoted(value)} is more than 100%{fix}")
    return share


def _read_seconds(value: object) -> float:
    """`90 min`, `1 h 30 min`, or `01:30:00` as SQL*Plus prints it."""
    text = _normalized(value)
    if clock := re.fullmatch(r"(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)", text):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    if re.fullmatch(r"(\d{1,4} ?[a-zA-Z]{1,7} ?){2,4}", text):
        return sum(map(_SECONDS.read, re.findall(r"\d+ ?[a-zA-Z]+", text)))
    return _SECONDS.read(text)


def seconds_of(moment: float | time) -> float:
    """From the midnight before a time of day."""
    return moment.hour * 3600 + moment.minute * 60 + moment.second if isinstance(moment, time) else moment


def _read_clock(text: str) -> int:
    clock = _TIME_OF_DAY.fullmatch(text)
    if not clock or (moment_s := int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)) > DAY_S:
        raise ValueError(f"{quoted(text)} is not a time of day: write it like 22:00")
    return moment_s


def _time_of_day(moment_s: float) -> time:
    minutes, seconds = divmod(round(moment_s) % DAY_S, 60)
    return time(*divmod(minutes, 60), seconds)


def _read_moment(value: object) -> float | time:
    if ":" not in (text := _normalized(value)):
        return _read_seconds(text)
    moment_s = _read_clock(text)
    return _time_of_day(moment_s) if moment_s < DAY_S else moment_s


def _read_deadline(value: object) -> float | time:
    """With seconds, as in `01:30:00`, it is a length of time."""
    if not re.fullmatch(r"\d?\d:\d\d", text := _normalized(value)):
        return _read_seconds(text)
    return _time_of_day(_read_clock(text))


def _write_moment(moment: float | time) -> str:
    return f"{moment:%H:%M:%S}".removesuffix(":00") if isinstance(moment, time) else str(_SECONDS.write(moment))


def _read_window(value: object) -> tuple[float, float]:
    ends = re.split("-|\N{EN DASH}|\\.\\.| to ", _normalized(value))
    if len(ends) != 2 or not all(":" in end for end in ends):
        raise ValueError(f"{quoted(value)} is not a window: write it like 08:00-18:00")
    start_s, end_s = (_read_clock(end.strip()) % DAY_S for end in ends)
    return start_s, end_s if end_s > start_s else end_s + DAY_S


def _write_window(window_s: tuple[float, float]) -> str:
    return "-".join(_write_moment(_time_of_day(moment_s)) for moment_s in window_s)


def _read_indices(value: object) -> tuple[int, ...]:
    if re.fullmatch(r"[1-9]\d{0,8}", text := _normalized(value)):
        raise ValueError(f"{text} is ambiguous: write 0..{int(text) - 1} for that many, or [{text}] for that one")
    indices: list[int] = []
    for item in value if isinstance(value, list | tuple | range) else text.split(","):
        match = re.fullmatch(r"(\d{1,9})(?: ?(?:\.\.|-) ?(\d{1,9}))?", _normalized(item))
        if not match or not (run := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise ValueError(f"{quoted(item)} is not a number from 0 or a rising range: write it like 0..11 or [0, 2]")
        if len(indices) + len(run) > limits.DISKS:
            raise ValueError(f"names more than the limit of {limits.DISKS:,}")
        indices += run
    if not indices:
        raise ValueError("must not be empty")
    seen: set[int] = set()
    for index in indices:
        if index in seen:
            raise ValueError(f"{index} is given twice")
        seen.add(index)
    return tuple(indices)


def _write_indices(indices: tuple[int, ...]) -> str | list[int]:
    is_range = len(indices) > 1 and indices == tuple(range(indices[0], indices[0] + len(indices)))
    return f"{indices[0]}..{indices[-1]}" if is_range else list(indices)


def _read_names(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _read_version(value: object) -> str:
    text = _normalized(value)
    if not re.fullmatch(r"(?i)\d{1,2}(\.\d{1,3}){0,5} ?(i|g|c|ai)?( ?r\d)?", text):
        raise ValueError(f"{quoted(text)} is not an Oracle version: write it like 7.3, 11.2.0.4 or 19c")
    return text


@dataclass(frozen=True)
class _TextForm:
    """Tells pydantic how a type is read, how it is written in JSON mode, and what an editor should allow."""

    title: str
    read: Callable[[object], object]
    write: Callable[[Any], object]
    json_types: tuple[str, ...] = ("string", "number")
    show: Callable[[Any], str] | None = None  # for reports, which may round; by default `write`

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(self.write, when_used="json")
        return core_schema.no_info_before_validator_function(self.read, handler(source), serialization=writer)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: object) -> dict[str, Any]:
        return {"title": self.title, "type": list(self.json_types)}


def shown(field: FieldInfo, value: object) -> str:
    """One field's value, rounded for people to read."""
    of_members = [note for member in get_args(field.annotation) for note in get_args(member)]
    form = next((note for note in (*field.metadata, *of_members) if isinstance(note, _TextForm)), None)
    return str((form.show or form.write)(value) if form else value)


Size = Annotated[int, _TextForm("size", _SIZE.read, _SIZE.write, show=format_size)]
"""Bytes, binary however spelt."""
Capacity = Annotated[int, Field(gt=0), _TextForm("capacity", _CAPACITY.read, _CAPACITY.write)]
"""Bytes, as data sheets mean them."""
Rate = Annotated[float, Field(gt=0), _TextForm("rate", _RATE.read, _RATE.write, ("string",), format_rate)]
"""Bytes a second."""
Seconds = Annotated[float, _TextForm("time", _read_seconds, _SECONDS.write, show=format_seconds)]
Moment = Annotated[float | time, _TextForm("time or time of day", _read_moment, _write_moment)]
"""Seconds from the start of the simulation, which is midnight, or a time of day: `10 s` or `22:00`."""
Deadline = Annotated[float | time, _TextForm("time or time of day", _read_deadline, _write_moment)]
Window = Annotated[tuple[float, float], _TextForm("window", _read_window, _write_window, ("string",))]
"""Two moments; the second falls on the next day if need be."""
Hertz = Annotated[float, Field(gt=0), _TextForm("clock rate", _HERTZ.read, _HERTZ.write, ("string",))]
Count = Annotated[int, _TextForm("count", _COUNT.read, _COUNT.write, show=format_count)]
Integer = Annotated[int, _TextForm("count", _INTEGER.read, _INTEGER.write)]
"""For parameters, where `64K` is 65,536 as in init.ora."""
Kilobytes = Annotated[int, _TextForm("count", _KILOBYTES.read, _KILOBYTES.write)]
"""For parameters that Oracle counts in KB, where `100M` would be misread a thousandfold."""
Number = Annotated[float, _TextForm("number", _NUMBER.read, _NUMBER.write, show="{:g}".format)]
Amount = Annotated[float, _TextForm("number", _AMOUNT.read, _AMOUNT.write)]
"""A number that is often in the thousands, such as a price."""
Share = Annotated[float, _TextForm("share", _read_share, _SHARE.write, show="{:.0%}".format)]
Frequency = Annotated[float, Field(gt=0), _TextForm("frequency", _FREQUENCY.read, _FREQUENCY.write, ("string",))]
"""Events a second."""
Version = Annotated[str, _TextForm("version", _read_version, lambda text: text)]
"""Text that starts with Oracle's version number: `7.3`, `11.2.0.4`, `19c`."""
Indices = Annotated[
    tuple[int, ...], _TextForm("indices", _read_indices, _write_indices, ("string", "integer", "array"))
]
"""Numbers from zero: `0..11` or a list."""
Names = Annotated[tuple[str, ...], BeforeValidator(_read_names, json_schema_input_type=str | list[str])]
"""One name or a list."""
