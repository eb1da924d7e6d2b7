"""Training filters. It needs PyTorch."""
