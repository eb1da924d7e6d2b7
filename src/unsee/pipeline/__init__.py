"""Detect, plan and fill, for one picture or for frames in a row."""
