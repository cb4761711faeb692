"""What Oracle decides, as pure functions: defaults, DOP, layouts, granules, work areas and plans."""
