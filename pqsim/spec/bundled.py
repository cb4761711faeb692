"""The scenarios and experiments that ship with pqsim, found by name."""

from pathlib import Path
from typing import Literal

from pqsim.spec.errors import InputError, nearest

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the folders inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
CATALOGUE = ROOT / "configs" / "parts.yaml"

Folder = Literal["configs", "experiments"]


def files(*folders: Folder) -> dict[str, Path]:
    """Bundled files, the rules apart, by name, such as `smp-1996` or `situations/one-disk`; by default all."""
    return {
        path.relative_to(ROOT / folder).with_suffix("").as_posix(): path
        for folder in folders or ("configs", "experiments")
        for pattern in ("*.yaml", "situations/*.yaml")
        for path in sorted((ROOT / folder).glob(pattern))
        if path != CATALOGUE
    }


def names(*folders: Folder) -> list[str]:
    return list(files(*folders))


def named(name: str | Path) -> Path | None:
    """The bundled file of this name, which may lack `situations/` or have `.yaml`."""
    bundled, wanted = files(), Path(name).as_posix().removesuffix(".yaml")
    return bundled.get(wanted) or bundled.get(f"situations/{wanted}")


def find(name: str | Path, beside: Path = Path()) -> Path:
    """The file that a path or a bundled name stands for. A real file, relative to the folder `beside`, wins."""
    path = beside / name
    try:
        if path.exists() and not path.is_dir():
            return path
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if found := named(name):
        return found
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a YAML file")
    neighbours = [str(Path(name).with_name(file.name)) for file in path.parent.glob("*.y*ml")]
    meant = nearest(str(name), [*neighbours, *names()])
    machines = ", ".join(name for name in names("configs") if "/" not in name)
    advice = f"did you mean {meant!r}?" if meant else f"the bundled machines are {machines}"
    raise InputError(f"{path}: no such file or bundled name; {advice}")


def label(path: Path) -> str:
    """How messages name a file: a bundled one without the folder that pqsim is installed in."""
    is_bundled = any(path.is_relative_to(ROOT / folder) for folder in ("configs", "experiments"))
    return path.relative_to(ROOT).as_posix() if is_bundled else str(path)
