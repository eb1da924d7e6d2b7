"""What is audited: unsee's filters, other people's tools, and baselines."""
