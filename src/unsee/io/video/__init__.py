"""Clips in and out, on PyAV. Importing that is slow, so this module and `containers` do not."""
