"""Teaching a filter to find and cover a secret. `teaching.py` gives the order."""
