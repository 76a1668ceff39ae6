"""From aligned columns to a labelled table, wherever the labels lie."""
