"""Filtering a feed as it comes: from a source, through the relay, to a sink."""
