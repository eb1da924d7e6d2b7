"""Finding writing, and reading it. What is read never leaves this package."""
