"""The networks for plates, people and the second look at faces."""
