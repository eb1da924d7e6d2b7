"""PyTorch code that training and audits share."""
