"""What to change: generators propose changes from a run's evidence, and `search.advise` simulates and ranks them."""
