"""Draws charts with matplotlib. Start at `pictures.py`; `plots.py` and `scatter.py` draw each kind of chart."""

from typing import NamedTuple


class Picture(NamedTuple):
    """Defined here, so that a process can take one from a worker without importing matplotlib."""

    png: bytes
    svg: str
    """An element to put inside HTML, or to stand as a file."""
    phone_svg: str
