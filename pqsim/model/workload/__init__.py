"""What starts executions: sessions and arrivals."""
