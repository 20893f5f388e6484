"""Bagging, and the classifiers that learn from pooled clips."""
