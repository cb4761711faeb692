"""A module for each kind of advice. Its `changes` proposes what a `Case` suggests, and simulates nothing."""
