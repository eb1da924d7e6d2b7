"""Recognising personal items in what was read."""
