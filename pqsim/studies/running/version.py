"""The model's version: a digest of all the code that a result depends on, which nobody has to remember to raise."""

import hashlib
import sys
from importlib.metadata import version
from pathlib import Path


def model_version(package: Path = Path(__file__).parents[2]) -> str:
    digest = hashlib.sha256(f"{sys.version_info[:2]} {version('numpy')} {version('simpy')}".encode())
    paths = [path for layer in ("spec", "oracle", "model") for path in (package / layer).rglob("*.py")]
    for path in sorted([*paths, package / "studies" / "running" / "executor.py"], key=Path.as_posix):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


MODEL_VERSION = model_version()  # at import, so that it describes the code that was loaded and not a later edit
