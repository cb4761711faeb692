import re
from contextlib import suppress
from datetime import time
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from pqsim.spec import units
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size

quick = settings(max_examples=100, derandomize=True, database=None, deadline=None)


@cache
def adapter(kind):
    return TypeAdapter(getattr(units, kind))


def read(kind, value):
    return adapter(kind).validate_python(value)


@pytest.mark.parametrize(
    ("kind", "spellings", "expected"),
    [
        ("Size", ["64k", "64K", "64 KB", "64kb", "64 KiB", "65536", 65536, "65,536", "64\N{NO-BREAK SPACE}KB"], 65536),
        ("Size", ["1.5G", "1536 MB", "1_610_612_736"], 1610612736),
        ("Size", ["3P"], 3 * 2**50),
        ("Size", ["1.1k"], 1126),
        ("Capacity", ["600 GB", "600G", "0.6 TB"], 600_000_000_000),
        ("Capacity", ["1 GiB"], 1073741824),
        ("Count", ["12M", "12e6", "1.2E+7", "12,000,000", "12 000 000", "12 million", 12e6], 12_000_000),
        ("Count", ["08", "+8", "8.0"], 8),
        ("Rate", ["10 Gbit/s", "10 Gbps", "10Gb/s", "1250 MB/s", "1,250 MBps", "1.25 GB/sec", "75 GB/min"], 1.25e9),
        ("Rate", ["8 Mb/s", "1 MB/s", "1 MB/S", "1 MB per second"], 1e6),
        ("Rate", ["1 MiB/s", "1 mib/s"], 1048576),
        ("Seconds", ["90 us", "90 \N{MICRO SIGN}s", "90\N{GREEK SMALL LETTER MU}s", "0.09 ms", "9e-5 s"], 0.00009),
        ("Seconds", ["1.5 hours", "90 min", "90m", "1h30m", "1 h 30 min", "01:30:00", "5400 SECONDS"], 5400),
        ("Seconds", ["0", "0 s"], 0),
        ("Hertz", ["2.6 GHz", "2600mhz"], 2.6e9),
        ("Frequency", ["2/s", "120/min", "120 per minute", "7.2k/h", "2 / sec"], 2),
        ("Share", ["10%", "10 %", "0.1", ".1", 0.1], 0.1),
        ("Moment", ["22:00", "22:00:00"], time(22)),
        ("Moment", ["22 h", "1320 min"], 79200),
        ("Window", ["08:00-18:00", "8:00 - 18:00", "08:00\N{EN DASH}18:00", "08:00 to 18:00"], (28800, 64800)),
        ("Window", ["22:00-06:00"], (79200, 108000)),
        ("Window", ["00:00-24:00"], (0, 86400)),
        ("Indices", ["0..2", "0-2", "0,1,2", [0, 1, 2], ["0..1", "2"], range(3)], (0, 1, 2)),
        ("Version", ["7.3", 7.3], "7.3"),
    ],
)
def test_spellings(kind, spellings, expected):
    assert [read(kind, spelling) for spelling in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    ("kind", "value", "advice"),
    [
        ("Seconds", "8", "needs a unit: write it like 8 ms"),
        ("Seconds", 0.008, "needs a unit"),
        ("Seconds", "1:30", "is not a time"),
        ("Seconds", "-1 s", "must not be negative"),
        ("Rate", "180", "needs a unit"),
        ("Rate", "180 MB", "is not a rate"),
        ("Rate", "180 mb/s", "write MB/s for bytes or Mbit/s for bits"),
        ("Rate", "10 GBPS", "write GB/s for bytes or Gbit/s for bits"),
        ("Rate", "0 MB/s", "greater than 0"),
        ("Hertz", "2.6", "needs a unit"),
        ("Frequency", "5", "needs a unit"),
        ("Size", "1,5G", "write 1.5"),
        ("Size", "0,500 G", "write 0.500"),
        ("Size", "1.000.000", "ambiguous"),
        ("Size", "8 ms", "is not a size"),
        ("Count", "15.000", "write 15000"),
        ("Count", "2.5", "not a whole number"),
        ("Count", True, "is not a count"),
        ("Count", "1e999", "beyond"),
        ("Number", float("nan"), "is not a number"),
        ("Kilobytes", "100M", "is not a number of KB"),
        ("Share", "10", "write 10% or 0.1"),
        ("Share", "150%", "more than 100%"),
        ("Moment", "25:00", "not a time of day"),
        ("Window", "8-18", "write it like 08:00-18:00"),
        ("Indices", "4", "write 0..3 for that many, or [4] for that one"),
        ("Indices", "5..2", "rising range"),
        ("Indices", [1, "0..3"], "1 is given twice"),
        ("Indices", "0..999999999", "limit"),
        ("Indices", [], "empty"),
        ("Version", "latest", "not an Oracle version"),
    ],
)
def test_refusals_name_the_fix(kind, value, advice):
    with pytest.raises(ValidationError, match=re.escape(advice)):
        read(kind, value)


@quick
@given(st.integers(1, 10**18), st.floats(1e-9, 1e15), st.floats(1e-9, 1))
def test_what_is_written_reads_back_exactly(whole, real, share):
    values = dict.fromkeys(["Size", "Capacity", "Count"], whole) | {"Share": share}
    values |= dict.fromkeys(["Rate", "Seconds", "Moment", "Hertz", "Number", "Frequency"], real)
    for kind, value in values.items():
        assert read(kind, adapter(kind).dump_python(value, mode="json")) == value


@quick
@given(st.text("0123456789.,_ eE-+:kMB/s%h", max_size=10) | st.text(max_size=6))
def test_any_text_is_read_or_refused(text):
    for kind in ("Size", "Rate", "Seconds", "Moment", "Window", "Frequency", "Share", "Indices"):
        with suppress(ValidationError):
            read(kind, text)


@pytest.mark.parametrize(
    ("formatter", "examples"),
    [
        (format_size, {0: "0 B", 1023: "1,023 B", 65536: "64 KiB", 2**20 - 1: "1 MiB", 2e9: "1.86 GiB"}),
        (format_seconds, {0: "0 s", 0.0035: "3.5 ms", 0.9999: "1 s", 90: "90 s", 750: "12.5 min", 129600: "36 h"}),
        (format_rate, {180e6: "180 MB/s", 1.25e9: "1.25 GB/s"}),
        (format_count, {0: "0", 2.5: "2.5", 12500: "12,500", 40e6: "40M", 3e9: "3G"}),
    ],
)
def test_formatters(formatter, examples):
    assert {value: formatter(value) for value in examples} == examples


@quick
@given(st.integers(1, 10**17))
def test_formatted_values_read_back_to_three_figures(value):
    formatters = {"Size": format_size, "Seconds": format_seconds, "Rate": format_rate, "Count": format_count}
    for kind, formatter in formatters.items():
        assert read(kind, formatter(value)) == pytest.approx(value, rel=0.006)
