"""The page for the person who signs."""
