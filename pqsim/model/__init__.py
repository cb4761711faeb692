"""The simulation: hardware and Oracle processes on SimPy."""
