"""Execution plans: read from listings into lines, arranged as a tree, and translated to steps."""
