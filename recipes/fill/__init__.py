"""Rebuilding the network of the default fill. See README.md."""
