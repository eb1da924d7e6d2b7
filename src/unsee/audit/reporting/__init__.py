"""From the measurements to a verdict, JSON and a page."""
