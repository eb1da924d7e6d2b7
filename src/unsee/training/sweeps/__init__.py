"""Training and auditing along a range of budgets. See docs/reference/sweep.md."""
