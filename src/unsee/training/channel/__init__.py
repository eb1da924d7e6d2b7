"""Training the randomised channel of Chen, Chen and Rich. See docs/how/training.md."""
