"""A user's file as text, and a YAML file as a mapping that knows the line of every key."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer

from pqsim.spec import bundled, limits
from pqsim.spec.errors import InputError
from pqsim.spec.parsing import Allowance, parse_yaml

# Text pasted from a web page has no-break spaces where YAML needs plain ones: in indents and after colons.
_PASTED_SPACES = re.compile(r"^[- ]*\xa0[- \xa0]*|:\xa0+", re.MULTILINE)


@dataclass
class Document:
    """A mapping that is not yet validated."""

    data: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """Where each dotted key was set, as `file:line`. The key "" names the file."""

    def take(self, *keys: str) -> "Document":
        """Moves some top-level keys, those that are present, to a document of their own."""
        return Document({key: self.data.pop(key) for key in keys if key in self.data}, dict(self.origins))


def read_text(path: Path, limit_bytes: int = limits.FILE_BYTES, if_binary: str = "save it as UTF-8") -> str:
    """A user's file, in any of the usual encodings. `if_binary` is the advice for one that is in none."""
    label = bundled.label(path)
    try:
        with path.open("rb") as file:
            content = file.read(limit_bytes + 1)
    except OSError as error:
        raise InputError(f"{label}: {error.strerror}") from None
    if len(content) > limit_bytes:
        raise InputError(f"{label}: is larger than the limit of {limit_bytes // 2**20} MiB")
    # Validity must decide, not looks: by its look, UTF-8 with a euro sign passes for Windows-1252.
    text = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, threshold=math.inf
    ).best()
    if text is None:
        raise InputError(f"{label}: is not a text file; {if_binary}")
    return str(text)


def read_yaml(path: Path, allowance: Allowance | None = None) -> Document:
    """One file, as it stands: `extends` is not followed."""
    label, text = bundled.label(path), bundled.vendor_text(path) or read_text(path)
    if "\xa0" in text:
        text = _PASTED_SPACES.sub(lambda run: run[0].replace("\xa0", " "), text)
    data, origins = parse_yaml(text, label, allowance)
    if not isinstance(data, dict):
        fault = "is empty" if data is None else "is not a YAML mapping"
        raise InputError(f"{label}:1: {fault}; it should have keys such as 'hardware:'")
    return Document(data, origins | {"": label})
