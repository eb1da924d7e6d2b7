"""Hiding very many files: records for resuming, the manifest, and running on Ray."""
