"""Filters that redraw a whole picture, in place of covering regions."""
