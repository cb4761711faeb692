"""The report of advise."""
