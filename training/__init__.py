"""Training of the single-page classifier. Needs PyTorch, which the product does not."""
