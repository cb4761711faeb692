"""Where data lies, how it is cut up for a scan, and what failures leave of it."""
