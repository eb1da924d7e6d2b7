"""Training the randomised channel of Chen, Chen and Rich. docs/channels.md explains it."""
