"""Whitening and dictionary learning."""
