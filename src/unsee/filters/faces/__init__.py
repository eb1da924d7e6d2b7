"""The face finder."""
