"""The learned tagger of names and street addresses."""
