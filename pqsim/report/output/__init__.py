"""Any document or data, to the terminal or to files. Nothing here knows what a simulation is."""
