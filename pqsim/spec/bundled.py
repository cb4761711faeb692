"""The scenarios, experiments and vendors' machines that ship with pqsim, found by name."""

from functools import cache
from pathlib import Path
from string import Template
from typing import Literal

from pqsim.spec.errors import InputError, nearest

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the folders inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
CATALOGUE = ROOT / "configs" / "parts.yaml"
_VENDORS = ROOT / "configs" / "machines"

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


@cache
def vendor_machines() -> dict[str, str]:
    """The text of each, by name. A vendor's file has a template, and a table with a row for each machine."""
    from pqsim.spec.parsing import parse_yaml  # slow to import, and `pqsim --help` does without

    texts = {}
    for path in sorted(_VENDORS.glob("*.yaml")):
        vendor, _ = parse_yaml(path.read_text(encoding="utf-8"), label(path))
        header, *rows = vendor["table"]
        for row in rows:
            cells = {column: "null" if cell is None else cell for column, cell in zip(header, row, strict=True)}
            texts[f"{path.stem}-{cells['name']}"] = Template(vendor["template"]).substitute(cells)
    return texts


def vendor_text(path: Path) -> str | None:
    """The machine that a path from `named` stands for, if it is a vendor's. No such file is on disk."""
    return vendor_machines().get(path.name) if path.parent == _VENDORS else None


def named(name: str | Path) -> Path | None:
    """The bundled file of this name, which may lack `situations/` or have `.yaml`."""
    bundled = files()
    wanted = Path(name).as_posix().removesuffix(".yaml")
    if found := bundled.get(wanted) or bundled.get(f"situations/{wanted}"):
        return found
    return _VENDORS / wanted.lower() if wanted.lower() in vendor_machines() else None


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
    meant = nearest(str(name), [*neighbours, *names(), *vendor_machines()])
    advice = f"did you mean {meant!r}?" if meant else f"the bundled machines are {machines_in_brief()}"
    raise InputError(f"{path}: no such file or bundled name; {advice}")


def machines() -> list[str]:
    """Every name that `--machine` takes."""
    return [*(name for name in names("configs") if "/" not in name), *vendor_machines()]


def machines_in_brief() -> str:
    vendors = (f"{path.stem}-*" for path in sorted(_VENDORS.glob("*.yaml")))
    examples = (name for name in machines() if name not in vendor_machines())
    return f"{', '.join([*examples, *vendors])} (see `pqsim init --list`)"


def label(path: Path) -> str:
    """How messages name a file: a bundled one without the folder that pqsim is installed in."""
    is_bundled = any(path.is_relative_to(ROOT / folder) for folder in ("configs", "experiments"))
    return path.relative_to(ROOT).as_posix() if is_bundled else str(path)
