"""Tuning rules as experiments: each is a file with a claim and tests that could fail."""
