"""Values rounded for people to read. A scenario accepts each as it is written here."""

from collections.abc import Callable, Mapping

_SIZES = {f" {unit}": 1024**power for power, unit in enumerate(("B", "KiB", "MiB", "GiB", "TiB", "PiB"))}
_RATES = {f" {unit}/s": 1000**power for power, unit in enumerate(("B", "kB", "MB", "GB", "TB", "PB"))}
_COUNTS = {"": 1, "M": 10**6, "G": 10**9, "T": 10**12, "P": 10**15}
_TIMES = {" ns": 1e-9, " us": 1e-6, " ms": 1e-3, " s": 1, " min": 60, " h": 3600, " d": 86400}
SCALES = {**_SIZES, **_RATES, **_COUNTS, **_TIMES}
"""What each of those units stands for."""
# 90 s and 36 h say more than 1.5 min and 1.5 d.
_FEWEST = {" min": 2, " h": 2, " d": 2}


def format_size(size_bytes: float) -> str:
    """Binary, as in Oracle: `64 KiB`, `1.86 GiB`."""
    return _scaled(size_bytes, _SIZES)


def format_seconds(time_s: float) -> str:
    """`3.5 ms`, `90 s`, `12.5 min`, `36 h`."""
    return _scaled(time_s, _TIMES) if time_s else "0 s"


def format_clock(moment_s: float) -> str:
    """The time of day, so long after some midnight: `06:30`."""
    hours, minutes = divmod(round(moment_s / 60), 60)
    return f"{hours % 24:02}:{minutes:02}"


def format_rate(bytes_per_s: float) -> str:
    """Decimal, as on data sheets: `180 MB/s`."""
    return _scaled(bytes_per_s, _RATES)


def format_count(count: float) -> str:
    """`12,500`, `40M`, `3G`."""
    return _scaled(count, _COUNTS)


def _scaled(value: float, units: Mapping[str, float]) -> str:
    """Three significant figures, or every whole digit, in the largest unit that the rounded value fills."""
    filled = [unit for unit, scale in units.items() if abs(value) >= 0.9995 * scale * _FEWEST.get(unit, 1)]
    unit = filled[-1] if filled else next(iter(units))
    number = value / units[unit]
    return f"{number:,.0f}{unit}" if abs(number) >= 100 else f"{number:.3g}{unit}"


def typed_size(size_bytes: int) -> str:
    """As both init.ora and `--set` take it."""
    for unit, unit_bytes in ("G", 2**30), ("M", 2**20), ("K", 2**10):
        if size_bytes % unit_bytes == 0:
            return f"{size_bytes // unit_bytes}{unit}"
    return str(size_bytes)


def _unquoted(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def inline_yaml(value: object, scalar: Callable[[object], str] = _unquoted) -> str:
    """A value on one line, as in `{disks: [0, 2]}`. `scalar` writes each key and single value."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(key)}: {inline_yaml(item, scalar)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline_yaml(item, scalar) for item in value) + "]"
    return scalar(value)
