"""Published measurements, predicted by fits that never saw them."""
