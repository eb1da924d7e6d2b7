"""What one file still gives away, whoever redacted it. It tells kinds and places, never content."""
