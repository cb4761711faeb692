"""What Orion measured, from its summary file."""

import re

from pqsim.importers.draft import Draft, rate_text, time_text
from pqsim.importers.printed_text import BLOCK_BYTES, Unreadable, latency_s, lines_of, number, size
from pqsim.importers.storage_benchmarks import measured_array

_RESULT = re.compile(
    r" *(?:Maximum|Minimum) +(Large +MBPS|Small +IOPS|Small +Latency) *= *(\S*?\d) *([^\d@]*)(@.*)?", re.I
)
_SETTING = re.compile(r" *(Write|Small IO size): *(\d.*)", re.I)
_BANNER = re.compile(r" *ORION VERSION \d", re.I)


def read(text: str, draft: Draft) -> bool:
    runs: list[dict[str, float]] = [{}]
    for at, line in enumerate(lines_of(text), 1):
        if _BANNER.match(line):
            runs.append({})
        elif setting := _SETTING.fullmatch(line):
            runs[-1][setting[1].lower()] = size(setting[2]) or 0
        elif result := _RESULT.fullmatch(line):
            name = result[1].split()[1].lower()
            digits = result[2].replace(",", ".")
            unit = result[3].strip()
            # Orion prints no marks between thousands, and before 11.2 no unit after its milliseconds.
            value = latency_s(digits, unit, at) if name == "latency" else None if unit else number(digits)
            if value is None:
                raise Unreadable(f"line {at} is not as Orion prints it: {result[1]} should be a plain number")
            runs[-1][name] = value
    measured = [run for run in runs if run.get("mbps") or run.get("iops")]
    if not measured and (len(runs) > 1 or runs[0].keys() & {"mbps", "iops", "latency"}):
        raise Unreadable("is Orion output without its MBPS or IOPS; give the file whose name ends in _summary.txt")
    for run in sorted(measured, key=lambda run: -run.get("write", 0)):  # so that reads have the last word
        _write(draft, run)
    return bool(measured)


def _write(draft: Draft, run: dict[str, float]) -> None:
    rate = f"{run['mbps']:.10g} MiB/s" if run.get("mbps") else None
    iops = round(run.get("iops", 0)) or None
    latency = time_text(run["latency"]) if run.get("latency") else None
    small_rate = rate_text(run.get("iops", 0) * (run.get("small io size") or BLOCK_BYTES))
    disk = {"transfer_rate": rate or small_rate, "iops": iops, "latency": latency}
    if not rate:
        measured_array.assume(
            draft, "storage transfer_rate", "that of small requests unless another run has large ones; use -run dss"
        )
    if (writes := run.get("write", 0)) == 100:
        disk = {"transfer_rate": rate or small_rate, "write_rate": rate, "write_iops": iops, "write_latency": latency}
    if writes:
        measured_array.assume(
            draft, "storage", f"unless another run only reads, reads are as fast as Orion's {writes:g}% of writes"
        )
    measured_array.write(draft, "Orion", disk, trusted=bool(rate) and not writes)
