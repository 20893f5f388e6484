"""Figures, tables and the report, all drawn from stored scores."""
