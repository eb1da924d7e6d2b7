"""Training and auditing along a range of budgets. docs/sweeps.md explains it."""
