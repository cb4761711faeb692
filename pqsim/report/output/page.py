"""A document as files: one offline HTML page, and a PNG and an SVG of each chart."""

import base64
import hashlib
import re
from importlib import resources

import jinja2
from markupsafe import Markup

from pqsim.report.common.document import Document, printable
from pqsim.report.output.drawing import draw
from pqsim.spec.display import SCALES

_QUANTITY = re.compile(r"([-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(?: ± [\d,.]+)?( ?[A-Za-z/]*)")
_SCALES = {unit.strip(): scale for unit, scale in SCALES.items()} | {"k": 1000, "K": 1000, "/h": 1 / 3600}


def page_files(document: Document) -> dict[str, bytes]:
    """The contents of report.html and the charts, by file name."""
    pictures = {chart.name: draw(chart) for chart in document.charts}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pqsim.report.output"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = resources.files("pqsim.report.output").joinpath("templates", "sorting.js").read_text(encoding="utf-8")
    html = environment.get_template("report.html").render(
        document=document,
        svgs={name: Markup(picture.svg) for name, picture in pictures.items()},  # matplotlib escapes text
        kind=lambda block: type(block).__name__,
        quantity=quantity,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),  # no other script may run
    )
    return (
        {"report.html": html.encode()}
        | {f"{name}.png": picture.png for name, picture in pictures.items()}
        | {f"{name}.svg": picture.svg.encode() for name, picture in pictures.items()}
    )


def quantity(cell: str) -> str | None:
    """What a cell that starts with a number is sorted by, so that 900 MiB comes before 1.2 GiB."""
    match = _QUANTITY.match(cell)
    return f"{float(match[1].replace(',', '')) * _SCALES.get(match[2].strip(), 1):.12g}" if match else None
