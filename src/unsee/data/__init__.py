"""Labelled pictures, for training and for audits. It needs SciPy, and no PyTorch."""
