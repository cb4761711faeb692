"""Studies vary a scenario and simulate each variation."""
