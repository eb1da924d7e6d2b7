"""Training of the code finder. See README.md in this folder."""
