"""Training a filter to find and cover a secret. `trainer.py` gives the order."""
