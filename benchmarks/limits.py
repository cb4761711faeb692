"""How long the whole command takes to refuse the largest input past each limit: python benchmarks/limits.py [CASE...]

Each fault comes last in its input, after as much valid text as the limits on a file allow. Memory is capped at 1 GB.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from pqsim.spec import limits

MEMORY_BYTES = 10**9
DISK = "{disk: {transfer_rate: 1 GB/s}}"
TABLE = "{size: #1M, rows: #1, degree: 2, partitions: 2}"
HARDWARE = "hardware: {storage: {a: {disks: 64, disk: {transfer_rate: 1 GB/s}}}}\n"
DATABASE = "database: {tables: {t: {size: 1G}}}\n"
STATEMENTS = "statements: {q: {plan: [{scan: t}]}}\n"
SMALL = HARDWARE + DATABASE + STATEMENTS
HEADER = "| Id | Operation | Name | Rows | Bytes |\n"
PLAN = HEADER + "| 0 | SELECT STATEMENT | | 1 | 9 |\n| 1 |  TABLE ACCESS FULL | T# | 1 | 9 |\n"


def repeated(text: str, count: int) -> str:
    return "".join(text.replace("#", str(number)) for number in range(count))


def section(key: str, entry: str, values: int, last: str = "", share: float = 0.99) -> str:
    """As many entries, of so many values each, as a share of a file has room for."""
    count = min(limits.ENTRIES - 2, int(share * limits.VALUES / (values + 1.3 + len(entry) / 100)))
    return f"{key}:\n" + repeated(f"    n#: {entry}\n", count) + (f"    last: {last}\n" if last else "")


def steps(count: int) -> str:
    return f"{{plan: [{{scan: t}}{', sort' * (count - 1)}]}}"


def statements(last: str = "", share: float = 0.99) -> str:
    """A bare step is the value that costs most to check."""
    return HARDWARE + DATABASE + section("statements", steps(100), 304, last, share)


def tables(last: str, share: float = 0.99) -> str:
    return HARDWARE + STATEMENTS + "database:\n" + section("  tables", TABLE, 9, last, share) + "    t: {size: 1G}\n"


def variants(count: int) -> str:
    return "variants:\n" + repeated("  v#: {dop: 2}\n", count)


def filled(text: str, last: str = "") -> str:
    """As many lines as a file to import may have."""
    lines, size = limits.IMPORT_LINES - last.count("\n"), limits.IMPORT_BYTES - len(last)
    return text * min(lines // text.count("\n"), size // len(text.encode())) + last


SCENARIOS = {
    "bytes": lambda: ["#" * (limits.FILE_BYTES + 1)],
    "values": lambda: [statements(share=1.1)],
    "aliases": lambda: [statements() + f"a: &a [{'1, ' * 99}]\nb: [{'*a, ' * 99}]"],
    "entries": lambda: [statements(share=0.5) + f"a: [{'1, ' * (limits.ENTRIES + 1)}]"],
    "nesting": lambda: [statements() + "a: " + "[" * 99],
    "key length": lambda: [statements() + "k" * 401 + ": 1"],
    "extends depth": lambda: [f"extends: {number + 1}\n" + statements() for number in range(20)],
    "extends cycle": lambda: [f"extends: {(number + 1) % 9}\n" + statements() for number in range(9)],
    "extends files": lambda: [f"extends: {list(range(1, 257))}", *256 * ["#\n" * (limits.FILE_BYTES // 8) + SMALL]],
    "nodes": lambda: [statements().replace("{storage", "{architecture: mpp, nodes: 2000, storage")],
    "storage groups": lambda: [DATABASE + STATEMENTS + "hardware:\n" + section("  storage", DISK, 5)],
    "disks": lambda: [statements().replace("disks: 64", "disks: 40000")],
    "placements": lambda: [tables("{size: 1G}").replace("disks: 64", "disks: 640")],
    "partitions": lambda: [tables("{size: 1G, partitions: 1048576}").replace("disks: 64", "disks: 8")],
    "magnitude": lambda: [tables("{size: 1e30}")],
    "dop": lambda: [statements("{dop: 1M, plan: [{scan: t}]}")],
    "steps": lambda: [statements(steps(limits.STEPS + 1), share=0.9)],
    "sessions": lambda: [SMALL + section("workload", "{statement: q, sessions: 40}", 5)],
    "repeat": lambda: [statements() + "workload: {a: {statement: n0, repeat: 1G}}"],
    "variants": lambda: [statements() + variants(limits.VARIANTS + 1)],
    "varied parts": lambda: [statements() + variants(9)],
    "large variant": lambda: [statements(share=0.18) + "variants: {last: {dop: 1M}}"],
    "last variant": lambda: [
        f"{HARDWARE}{DATABASE}statements: {{q: {steps(limits.VARIED_PARTS // limits.VARIANTS - 8)}}}\n"
        + variants(limits.VARIANTS - 1)
        + "  last: {dop: 1M}"
    ],
    "varied tables": lambda: [tables("{size: 1G}", share=0.64) + "variants: {last: {dop: 1M}}"],
}
IMPORTS = {
    "import bytes": lambda: ["x" * (limits.IMPORT_BYTES + 1)],
    "import lines": lambda: [("x" * 60 + "\n") * (limits.IMPORT_LINES + 1)],
    "plan lines": lambda: [
        filled(
            "select a || b from t where c = 1 and d = 2 and e = 3 and f = 4\n",
            repeated(PLAN, limits.PLAN_LINES // 2 + 1),
        )
    ],
    "listed lines": lambda: [filled("SELECT STATEMENT\n  TABLE ACCESS FULL T\n")],
    "report lines": lambda: [filled("SQL Monitoring Report\n" + PLAN)],
    "xml lines": lambda: [
        "<sql_monitor_report><plan_monitor>"
        + '<operation id="1" name="VIEW" depth="1"/>' * (limits.IMPORT_BYTES // 42)
        + "</plan_monitor></sql_monitor_report>"
    ],
    "plan levels": lambda: [filled("é = 1\n", HEADER + "".join(f"| {n} |{' ' * n}VIEW | | | |\n" for n in range(200)))],
    "described": lambda: [repeated("pqsim|table|T#|8192|1|1|USERS|1\n", limits.IMPORT_LINES)],
    "imported steps": lambda: [
        HEADER
        + "| 0 | UNION-ALL | | |\n"
        + repeated("| 1# |  TABLE ACCESS FULL | T# | 1 | 9 |\n", limits.PLAN_LINES - 1)
    ],
}


def refuse(name: str, command: str, texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, str(number)).write_text(text, encoding="utf-8")
        with subprocess.Popen(
            [sys.executable, "-m", "pqsim", command, "0"],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES)),
        ) as process:
            message = process.stderr.read().strip().rpartition("\n")[2]
            usage = os.wait4(process.pid, 0)[2]
    print(f"{name:16}{usage.ru_utime + usage.ru_stime:5.2f} s{usage.ru_maxrss // 1024:5} MiB  {message[:110]}")


for command, cases in ("run", SCENARIOS), ("import", IMPORTS):
    for name, make in cases.items():
        if not sys.argv[1:] or name in sys.argv[1:]:
            refuse(name, command, make())
