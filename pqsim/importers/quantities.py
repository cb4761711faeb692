"""Quantities as an imported scenario has them: rounded for people to read."""

from typing import Any

from pqsim.spec.display import format_rate, format_seconds, format_size


def size_text(size_bytes: float) -> str:
    return format_size(round(size_bytes)).replace(",", "")


def table_keys(size_bytes: float, rows: int | None) -> dict[str, Any]:
    """A stand-in, or stale statistics, may have more rows than bytes. A scenario takes that only with a row size."""
    is_packed = (rows or 0) > 0.99 * size_bytes  # the size is written to three figures
    return {"size": size_text(size_bytes), "rows": rows} | ({"row_size": 1} if is_packed else {})


def rate_text(bytes_per_s: float) -> str:
    return format_rate(bytes_per_s).replace(",", "")


def time_text(time_s: float) -> str:
    return f"{time_s:.0f} s" if time_s >= 100 else format_seconds(time_s).replace(",", "")


def share_text(share: float) -> str:
    return f"{100 * min(1, max(1e-15, share)):.4g}%"
