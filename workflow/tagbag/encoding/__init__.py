"""Sparse codes of whitened frames."""
