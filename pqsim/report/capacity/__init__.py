"""The reports of headroom, forecast and size."""
