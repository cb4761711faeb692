"""The report of one simulation. `summary` is the way in."""
