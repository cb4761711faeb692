"""How long each file takes to import, and ten copies of it in one file: python benchmarks/imports.py FILE..."""

import contextlib
import sys
import tempfile
import time
import timeit
from pathlib import Path

from pqsim.importers.files import import_files
from pqsim.spec.errors import InputError


def best_s(path: Path) -> float:
    return min(timeit.repeat(lambda: import_files(path), timer=time.process_time, number=1, repeat=3))


with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:]:
        tenfold = Path(folder, "tenfold")
        tenfold.write_bytes((Path(name).read_bytes() + b"\n") * 10)
        with contextlib.suppress(InputError):
            once_s = best_s(Path(name))
            print(f"{once_s * 1000:7.1f} ms {best_s(tenfold) / once_s:5.1f}x  {name}")
