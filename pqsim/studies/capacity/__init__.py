"""Will it fit, when will it stop fitting, and what should be bought."""
