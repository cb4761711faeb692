"""YAML read as text, lists and mappings, with the line of every key.

Nothing is converted here: `7.10`, `off` and `08` stay as typed until a field that knows what it wants reads them.
It works on PyYAML's events, so that limits apply as it goes: `compose` would first recurse through the whole, in C.
"""

import re
from copy import copy
from dataclasses import dataclass
from typing import Any

import yaml

from pqsim.spec import limits
from pqsim.spec.errors import InputError, quoted
from pqsim.spec.keys import canonical, child

NULLS = ("null", "Null", "NULL", "~")

_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("map", "seq", "str", "int", "float", "bool"))}
_ADVICE_BY_LINE = {
    r" *\t": "indent with spaces, not tabs",
    "```": "remove the Markdown fence",
    r" *\*\.": "leave out the '*.' before a parameter's name",
    r" *\w+ *=": "write 'name: value', not 'name = value'",
    r" *\w+:[^\s:]+\s*$": "put a space after the colon",
}
_RANGE = re.compile(r"(?<!\d)(\d{1,9}) ?(?:\.\.|-) ?(\d{1,9})")
_CHARACTERS_PER_VALUE = 100
_NUMBERS_PER_VALUE = 20
_VALUES_PER_WORD = 3  # in a list, where `sort` stands for `{sort: {}}`

Node = Any
"""A scalar's event, or the event that starts a list or mapping, with the nodes inside it added as its `value`."""


@dataclass
class ValueBudget:
    """The values that may still be read. The files of one scenario share it."""

    values: int = limits.VALUES


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end is still to come."""

    node: Node
    budget_before: int
    inside: list[Node]
    is_list: bool


def parse_yaml(text: str, label: str, budget: ValueBudget | None = None) -> tuple[Any, dict[str, str]]:
    """Any YAML value, and the origin of each dotted key in it."""
    try:
        root = _tree(text, label, budget or ValueBudget())
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, text, label)) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError(f"{label}:{line}: has a control character; save it as plain UTF-8 text") from None
    reader = _Reader(label)
    return (reader.value(root, "", 0) if root else None), reader.origins


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, label: str) -> str:
    lines = text.splitlines()
    marks = (error.problem_mark, error.context_mark)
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


def _tree(text: str, label: str, budget: ValueBudget) -> Node:
    """The document's node, if it has one. An alias shares its anchor's node, and is charged for all that it holds."""
    budget.values -= len(text) // _CHARACTERS_PER_VALUE
    anchored: dict[str, tuple[Node, int]] = {}
    stream = _Open(None, budget.values, [], is_list=True)
    unclosed = [stream]
    for event in yaml.parse(text, yaml.CSafeLoader):
        node: Node = event
        budget_before = budget.values
        if isinstance(event, yaml.ScalarEvent):
            budget.values -= _weight(event.value, unclosed[-1].is_list)
        elif isinstance(event, yaml.CollectionStartEvent):
            _check_depth(label, event, len(unclosed))
            node.value = []
            unclosed.append(_Open(node, budget_before, node.value, _is_list(node)))
            budget.values -= 1
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = unclosed.pop()
            node = closed.node
            budget_before = closed.budget_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchored:
                is_inside = any(event.anchor == each.node.anchor for each in unclosed[1:])
                fault = "is inside its own anchor" if is_inside else "has no anchor above it"
                raise _error(label, event, "", f"not valid YAML: the alias *{event.anchor} {fault}")
            node, weight = anchored[event.anchor]
            budget.values -= max(weight, _VALUES_PER_WORD * unclosed[-1].is_list)
        elif isinstance(event, yaml.DocumentStartEvent) and stream.inside:
            raise _error(label, event, "", "not valid YAML: a file holds one document; remove this line")
        else:
            continue
        if node.anchor:
            anchored[node.anchor] = node, budget_before - budget.values
        parent = unclosed[-1]
        parent.inside.append(node)
        if len(parent.inside) > limits.ENTRIES * (1 if parent.is_list else 2):
            raise _error(label, event, "", f"a list or mapping goes past the limit of {limits.ENTRIES:,} entries")
        if budget.values < 0:
            problem = f"takes the scenario past the limit of {limits.VALUES:,} values, aliases expanded"
            raise _error(label, event, "", problem)
    return stream.inside[0] if stream.inside else None


def _weight(text: str, is_in_list: bool) -> int:
    """How many values a single one counts as, by the time and memory that it can come to take."""
    weight = (_VALUES_PER_WORD if is_in_list else 1) + len(text) // _CHARACTERS_PER_VALUE
    if text[:1].isdigit() and ("-" in text or ".." in text):
        numbers = sum(max(0, int(last) - int(first)) for first, last in _RANGE.findall(text))
        weight += min(numbers, limits.DISKS) // _NUMBERS_PER_VALUE
    return weight


class _Reader:
    """Turns nodes into plain values. Every use of an alias gets its own copy."""

    def __init__(self, label: str) -> None:
        self._label = label
        self.origins: dict[str, str] = {}

    def value(self, node: Node, key: str, depth: int) -> Any:
        if node.tag not in _PLAIN_TAGS:
            raise _error(self._label, node, key, f"the tag {quoted(node.tag)} is not supported")
        if isinstance(node, yaml.ScalarEvent):
            return None if (not node.value or node.value in NULLS) and _is_bare(node) else node.value
        _check_depth(self._label, node, depth)
        if _is_list(node):
            return [self._item(item, item, child(key, index), depth) for index, item in enumerate(node.value)]
        entries = self._entries(node, key, depth)
        return {name: self._item(place, item, child(key, name), depth) for name, (place, item) in entries.items()}

    def _item(self, place: Node, node: Node, key: str, depth: int) -> Any:
        if len(key) > limits.KEY_LENGTH:
            raise _error(self._label, place, quoted(key), f"is longer than the limit of {limits.KEY_LENGTH} characters")
        self.origins[key] = _where(self._label, place)
        return self.value(node, key, depth + 1)

    def _entries(self, node: Node, key: str, depth: int) -> dict[str, tuple[Node, Node]]:
        """A mapping's key and value nodes by name, with what `<<` brings in."""
        inherited: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        for name_node, item in _pairs(node):
            if name_node.value == "<<" and _is_bare(name_node):
                inherited = self._inherited(item, key, depth + 1) | inherited
                continue
            if not (isinstance(name_node.value, str) and name_node.value and name_node.value.isprintable()):
                raise _error(self._label, name_node, key, "a key must be plain, printable text")
            if item.value == "" and item.start_mark.index == name_node.end_mark.index:  # as in `{temp}` or `{rows:5}`
                problem = "has no value; write 'name: value', with a space after the colon, and a list in brackets"
                raise _error(self._label, name_node, child(key, name_node.value), problem)
            name = canonical(key, name_node.value)
            if name in own:
                problem = f"duplicate key, first given on line {own[name][0].start_mark.line + 1}"
                raise _error(self._label, name_node, child(key, name), problem)
            own[name] = name_node, item
        return inherited | own

    def _inherited(self, node: Node, key: str, depth: int) -> dict[str, tuple[Node, Node]]:
        _check_depth(self._label, node, depth)
        entries: dict[str, tuple[Node, Node]] = {}
        for source in node.value if _is_list(node) else [node]:
            if not isinstance(source, yaml.MappingStartEvent):
                raise _error(self._label, source, key, "'<<' takes a mapping or a list of mappings")
            for name, entry in self._entries(source, key, depth).items():
                entries.setdefault(name, entry)
        return entries


def _pairs(mapping: Node) -> list[tuple[Node, Node]]:
    """YAML reads `{rows: 1,000}` as `rows: 1` and a key `000` with no value. This puts the number together again."""
    pairs: list[tuple[Node, Node]] = []
    for name, item in zip(mapping.value[::2], mapping.value[1::2], strict=True):
        last: Node = pairs[-1][1] if item.value == "" and pairs and mapping.flow_style else None
        if (
            last
            and isinstance(last.value, str)
            and name.start_mark.index == last.end_mark.index + 1
            and re.match(r"\d", str(name.value))
        ):
            whole = copy(last)
            whole.value = f"{last.value},{name.value}"
            whole.end_mark = name.end_mark
            pairs[-1] = pairs[-1][0], whole
        else:
            pairs.append((name, item))
    return pairs


def _is_list(node: Node) -> bool:
    return isinstance(node, yaml.SequenceStartEvent)


def _is_bare(scalar: Node) -> bool:
    """Whether it has neither quotes nor a tag."""
    return not (scalar.style or scalar.tag)


def _check_depth(label: str, place: Node, depth: int) -> None:
    if depth > limits.NESTING:
        raise _error(label, place, "", f"is nested deeper than the limit of {limits.NESTING} levels")


def _where(label: str, place: Node) -> str:
    return f"{label}:{place.start_mark.line + 1}"


def _error(label: str, place: Node, key: str, problem: str) -> InputError:
    return InputError(": ".join(filter(None, (_where(label, place), key, problem))))
