"""Fits a scenario's physical inputs to measured runs, and carries what is left unknown into later results."""
