"""Every combination of some values, simulated and judged: the study behind `sweep`, `compare` and `bad-days`."""
