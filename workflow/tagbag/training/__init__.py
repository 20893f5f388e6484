"""Bagging, pooling and classifiers."""
