"""A file's lines, freed of what pasting and mailing did to them."""

import html
import re
from functools import lru_cache
from pathlib import Path

from pqsim.spec import limits
from pqsim.spec.document import read_text

IF_BINARY = "write an spfile out with CREATE PFILE FROM SPFILE, and save a workbook as CSV"
SQLPLUS_WIDTH = 80  # its default LINESIZE

_LONGEST_LINE = 4000  # no listing is wider, and the cut bounds the work of every pattern
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # SQLcl colours its headers
_LOOK_ALIKES = str.maketrans("\xa0\xa6\u2502\u2018\u2019\u201c\u201d", " ||''\"\"", "\ufeff")
"""No-break spaces, broken and drawn bars, and curly quotes."""
_INLINE_TAGS = "b|strong|i|em|u|mark|span|font|a|pre|code"
_INLINE_TAG = re.compile(rf"(?i)</?(?:{_INLINE_TAGS})(?: [^<>]{{0,200}})?>")
_LINE_BREAK_TAG = re.compile(r"(?i)<br ?/?>(?:\r?\n)?")
_WEB_PAGE = re.compile(rf"(?i)&(?:nbsp|gt);|<br ?/?>|</(?:{_INLINE_TAGS})>")
_PLAN_HEADER = re.compile(r"\| *Id *\|\s*Operation\b")
_WIDEST_MARGIN = 60
_QUOTING = re.compile(r"(?:--|>|#)(?: |$)")
_RULE = re.compile(r"[\s|+:]*[-=\N{EN DASH}\N{EM DASH}]{2}[-=\N{EN DASH}\N{EM DASH}+|:\s]*")


class Unreadable(Exception):
    """What is wrong with a text, worded to follow its file's name."""


def read(path: Path) -> str:
    return _COLOUR_CODE.sub("", read_text(path, limits.IMPORT_BYTES, IF_BINARY)).translate(_LOOK_ALIKES)


@lru_cache(maxsize=1)  # each importer in turn asks for the same
def lines_of(text: str) -> list[str]:
    """With their tabs expanded, since SQL*Plus prints runs of spaces as tabs."""
    return [line.expandtabs() for line in tabbed_lines_of(text)]


@lru_cache(maxsize=1)
def tabbed_lines_of(text: str) -> list[str]:
    """Lines as they were before they went through a web page, a mail or a log."""
    if _WEB_PAGE.search(text):
        text = html.unescape(_INLINE_TAG.sub("", _LINE_BREAK_TAG.sub("\n", text))).translate(_LOOK_ALIKES)
    whole_lines = text.replace("\r\r\n", "\n").splitlines()
    if len(whole_lines) > limits.IMPORT_LINES:
        raise Unreadable(f"has more than the limit of {limits.IMPORT_LINES:,} lines")
    lines = [line[:_LONGEST_LINE].rstrip() for line in whole_lines]
    if all(_QUOTING.match(line) for line in lines if line):
        lines = [_QUOTING.sub("", line, count=1) for line in lines]
    return _without_margin(lines)


def _without_margin(lines: list[str]) -> list[str]:
    """Whatever stands before a plan's header, such as a quotation mark or the time, is taken off every line."""
    header = next(filter(None, (_PLAN_HEADER.search(line) for line in lines if "|" in line)), None)
    margin = header.string[: header.start()] if header else ""
    if not margin.strip() or len(margin) > _WIDEST_MARGIN:
        return lines
    # Line numbers and times change from line to line.
    start = re.compile("".join(r"[\d ]" if letter in " 0123456789" else re.escape(letter) for letter in margin))
    end = margin.strip() if margin.strip() in ('"', "|") else ""
    padded = (line.ljust(len(margin)) for line in lines)
    return [(line[len(margin) :].removesuffix(end) if start.match(line) else line).rstrip() for line in padded]


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None
