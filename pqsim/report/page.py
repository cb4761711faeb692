"""A document as files: one offline HTML page, and a PNG of each chart."""

import jinja2
from markupsafe import Markup

from pqsim.report.document import Document, printable
from pqsim.report.drawing import draw


def page_files(document: Document) -> dict[str, bytes]:
    """The contents of report.html and the charts, by file name."""
    pictures = {chart.name: draw(chart) for chart in document.charts}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pqsim.report"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    html = environment.get_template("report.html").render(
        document=document,
        svgs={name: Markup(picture.svg) for name, picture in pictures.items()},  # matplotlib has escaped their text
        kind=lambda block: type(block).__name__,
    )
    return {"report.html": html.encode()} | {f"{name}.png": picture.png for name, picture in pictures.items()}
