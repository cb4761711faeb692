"""YAML read as text, lists and mappings, with the line of every key.

Nothing is converted here: `7.10`, `off` and `08` stay as typed until a field that knows what it wants reads them.
"""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer
import yaml

from pqsim.spec import bundled, limits
from pqsim.spec.errors import InputError, quoted
from pqsim.spec.keys import canonical, child

_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + name for name in ("map", "seq", "str", "int", "float", "bool", "null", "timestamp", "value")}
# Text pasted from a web page has no-break spaces where YAML needs plain ones: in indents and after colons.
_PASTED_SPACES = re.compile(r"^[- \xa0]+|:\xa0+", re.MULTILINE)
_ADVICE_BY_LINE = {
    r" *\t": "indent with spaces, not tabs",
    "```": "remove the Markdown fence",
    "---": "a file holds one document; remove this line",
    r" *\*\.": "leave out the '*.' before a parameter's name",
    r" *\w+ *=": "write 'name: value', not 'name = value'",
    r" *\w+:[^\s:]+\s*$": "put a space after the colon",
}
_RANGE = re.compile(r"(?<!\d)(\d{1,9}) ?(?:\.\.|-) ?(\d{1,9})")
_CHARACTERS_A_VALUE, _NUMBERS_A_VALUE = 100, 20


@dataclass
class Document:
    """A mapping that is not yet validated."""

    data: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    """Where each dotted key was set, as `file:line`. The key "" names the file."""

    def take(self, *keys: str) -> "Document":
        """Moves some top-level keys, those that are present, to a document of their own."""
        return Document({key: self.data.pop(key) for key in keys if key in self.data}, dict(self.origins))


def read_text(path: Path, limit_bytes: int = limits.FILE_BYTES) -> str:
    """A user's file, in any of the usual encodings."""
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
        raise InputError(f"{label}: is not a text file; save it as UTF-8")
    return str(text)


def read_yaml(path: Path) -> Document:
    """One file, as it stands: `extends` is not followed."""
    label, text = bundled.label(path), read_text(path)
    data, origins = parse_yaml(_PASTED_SPACES.sub(lambda run: run[0].replace("\xa0", " "), text), label)
    if not isinstance(data, dict):
        fault = "is empty" if data is None else "is not a YAML mapping"
        raise InputError(f"{label}:1: {fault}; it should have keys such as 'hardware:'")
    return Document(data, origins | {"": label})


def parse_yaml(text: str, label: str) -> tuple[Any, dict[str, str]]:
    """Any YAML value, and the origin of each dotted key in it."""
    reader = _Reader(label)
    try:
        reader.check_size(text)
        root = yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, text, label)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError(f"{label}:{line}: has a control character; save it as plain UTF-8 text") from None
    return (reader.value(root, "", 0) if root else None), reader.origins


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, label: str) -> str:
    lines, marks = text.splitlines(), (error.problem_mark, error.context_mark)
    for mark in filter(None, marks):
        for pattern, advice in _ADVICE_BY_LINE.items():
            if re.match(pattern, "".join(lines[mark.line : mark.line + 1])):
                return f"{label}:{mark.line + 1}: not valid YAML: {advice}"
    problem = f"{label}:{error.problem_mark.line + 1 if error.problem_mark else 1}: not valid YAML: {error.problem}"
    if error.context and error.context_mark:
        return f"{problem} ({error.context}, line {error.context_mark.line + 1})"
    if str(error.problem).startswith("mapping values"):
        return f"{problem}; check this line and the one above for their indents and colons, and quote text with ': '"
    return problem


def _weight(text: str) -> int:
    """How many values a single one counts as, by the memory that it can come to take."""
    ranges = _RANGE.findall(text) if text[:1].isdigit() and ("-" in text or ".." in text) else []
    numbers = sum(max(0, int(last) - int(first)) for first, last in ranges)
    return 1 + len(text) // _CHARACTERS_A_VALUE + min(numbers, limits.DISKS) // _NUMBERS_A_VALUE


@dataclass
class _Collection:
    """A list or mapping that the event stream has opened."""

    anchor: str | None
    total_before: int
    room: float
    """The nodes that it may still take."""


class _Reader:
    """Turns PyYAML's nodes into plain values. Every use of an alias gets its own copy."""

    def __init__(self, label: str) -> None:
        self._label = label
        self.origins: dict[str, str] = {}

    def check_size(self, text: str) -> None:
        """Works on the event stream, because composing recurses in C and expanding aliases can take for ever."""
        total = 0
        sizes: dict[str | None, int] = {}
        unclosed = [_Collection(None, 0, math.inf)]
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.NodeEvent):
                unclosed[-1].room -= 1
            if unclosed[-1].room < 0:
                raise self._error(event, "", f"a list or mapping goes past the limit of {limits.ENTRIES:,} entries")
            if isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = _weight(event.value)
                total += sizes[event.anchor]
            elif isinstance(event, yaml.CollectionStartEvent):
                nodes_an_entry = 2 if isinstance(event, yaml.MappingStartEvent) else 1
                unclosed.append(_Collection(event.anchor, total, nodes_an_entry * limits.ENTRIES))
                total += 1
                self._check_depth(event, len(unclosed) - 1)
            elif isinstance(event, yaml.CollectionEndEvent):
                closed = unclosed.pop()
                sizes[closed.anchor] = total - closed.total_before
            elif isinstance(event, yaml.AliasEvent):
                if any(event.anchor == each.anchor for each in unclosed):
                    raise self._error(event, "", f"the alias *{event.anchor} is inside its own anchor")
                total += sizes.get(event.anchor, 0)
            if total > limits.VALUES:
                raise self._error(event, "", f"has more than the limit of {limits.VALUES:,} values, aliases expanded")

    def value(self, node: yaml.Node, key: str, depth: int) -> Any:
        self._check_depth(node, depth)
        if node.tag not in _PLAIN_TAGS:
            raise self._error(node, key, f"the tag {quoted(node.tag)} is not supported")
        if isinstance(node, yaml.ScalarNode):
            return None if node.tag == _TAG + "null" else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._item(item, item, child(key, index), depth) for index, item in enumerate(node.value)]
        entries = self._entries(node, key, depth)
        return {name: self._item(place, item, child(key, name), depth) for name, (place, item) in entries.items()}

    def _item(self, place: yaml.Node, node: yaml.Node, key: str, depth: int) -> Any:
        if len(key) > limits.KEY_LENGTH:
            raise self._error(place, quoted(key), f"is longer than the limit of {limits.KEY_LENGTH} characters")
        self.origins[key] = self._where(place)
        return self.value(node, key, depth + 1)

    def _entries(self, node: yaml.Node, key: str, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """A mapping's key and value nodes by name, with what `<<` brings in."""
        self._check_depth(node, depth)
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, key, "'<<' takes a mapping or a list of mappings")
        inherited: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for name_node, item in _rejoin_numbers(node):
            if name_node.tag == _TAG + "merge":
                for source in item.value if isinstance(item, yaml.SequenceNode) else [item]:
                    for name, entry in self._entries(source, key, depth + 1).items():
                        inherited.setdefault(name, entry)
                continue
            if not (isinstance(name_node.value, str) and name_node.value and name_node.value.isprintable()):
                raise self._error(name_node, key, "a key must be plain, printable text")
            name = canonical(key, name_node.value)
            if name in own:
                first_line = own[name][0].start_mark.line + 1
                raise self._error(name_node, child(key, name), f"duplicate key, first given on line {first_line}")
            own[name] = name_node, item
        return inherited | own

    def _check_depth(self, place: yaml.Node | yaml.Event, depth: int) -> None:
        if depth > limits.NESTING:
            raise self._error(place, "", f"is nested deeper than the limit of {limits.NESTING} levels")

    def _where(self, place: Any) -> str:
        return f"{self._label}:{place.start_mark.line + 1}"

    def _error(self, place: yaml.Node | yaml.Event, key: str, problem: str) -> InputError:
        return InputError(": ".join(filter(None, (self._where(place), key, problem))))


def _rejoin_numbers(mapping: yaml.MappingNode) -> list[tuple[yaml.Node, yaml.Node]]:
    """YAML reads `{rows: 1,000}` as `rows: 1` and a key `000` with no value. This puts the number together again."""
    pairs: list[tuple[yaml.Node, yaml.Node]] = []
    for name, item in mapping.value:
        last = pairs[-1][1] if pairs and mapping.flow_style and item.value == "" else None
        if (
            isinstance(last, yaml.ScalarNode)
            and name.start_mark.index == last.end_mark.index + 1
            and re.match(r"\d", str(name.value))
        ):
            whole = yaml.ScalarNode(_TAG + "str", f"{last.value},{name.value}", last.start_mark, name.end_mark)
            pairs[-1] = pairs[-1][0], whole
        else:
            pairs.append((name, item))
    return pairs
