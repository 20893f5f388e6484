"""Metrics, intervals and the verdicts on the paper's claims."""
