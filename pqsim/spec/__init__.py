"""The scenario: frozen, typed models, and how they are read from YAML."""
