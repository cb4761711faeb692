"""The reports of a grid of simulations: sweep, compare and bad-days."""
