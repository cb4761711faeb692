"""A discrete-event simulator for capacity planning of Oracle parallel query."""
