"""From what a run counted to a result: statistics, Oracle's views, and the causes that they show."""
