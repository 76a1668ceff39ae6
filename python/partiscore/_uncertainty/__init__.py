"""Intervals, and estimates from a labelled sample."""
