"""Training of the code detector. See README.md in this folder."""
