"""A whole run, in which loads advance at their rates and no request is simulated."""
