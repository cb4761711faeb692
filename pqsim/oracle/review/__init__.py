"""What a user should be told of a scenario: what it leaves to defaults, and what it sets to no effect."""
