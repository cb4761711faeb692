"""Devices: each says how long the work asked of it takes."""
