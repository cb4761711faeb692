"""Draws charts with matplotlib. Start at `pictures.py`; `plots.py` and `scatter.py` draw each kind of chart."""
