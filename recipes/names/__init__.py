"""Rebuilds the tagger of names and street addresses. See README.md."""
