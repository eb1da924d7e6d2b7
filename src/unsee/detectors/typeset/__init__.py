"""Writing that a file holds as characters, for the kinds that would otherwise read it."""
