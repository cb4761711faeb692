"""Round costs for tests to work their expected values from, so that fitting the defaults again changes none of them."""

from pqsim.spec.costs import FIRST_TABLE

ROUND_COSTS = FIRST_TABLE
ROUND_COSTS_YAML = f"costs: {ROUND_COSTS}\n"
"""To add to the text of a scenario."""
