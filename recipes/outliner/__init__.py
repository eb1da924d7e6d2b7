"""Rebuilding the outliner. README.md gives the steps."""
