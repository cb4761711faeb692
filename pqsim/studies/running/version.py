"""The model's version: a digest of all the code that a result depends on, which nobody has to remember to raise."""

import hashlib
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


def model_version(package: Path = _PACKAGE) -> str:
    digest = hashlib.sha256(f"{sys.version_info[:2]} {version('numpy')} {version('simpy')}".encode())
    paths = [path for layer in ("spec", "oracle", "model") for path in (package / layer).rglob("*.py")]
    for path in sorted([*paths, package / "studies" / "running" / "executor.py"], key=Path.as_posix):
        digest.update(path.relative_to(package).as_posix().encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def build_version(package: Path = _PACKAGE) -> str:
    """A digest of the compiled request level, which an edit of its source leaves as it was. Empty if there is none."""
    built = (package / "model" / f"compiled__mypyc{suffix}" for suffix in EXTENSION_SUFFIXES)
    return next((hashlib.sha256(path.read_bytes()).hexdigest() for path in built if path.exists()), "")


# At import, so that they describe the code that was loaded and not a later edit.
MODEL_VERSION = model_version()
BUILD_VERSION = build_version()
