"""Training filters. All but `settings` needs PyTorch."""
