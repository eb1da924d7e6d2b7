"""Filtering frames that follow each other: search what changed, and track what was found."""
