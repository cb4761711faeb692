"""Which machine to move to: the cheapest that meets the targets, and how sure that is."""
