"""Two releases of one clustering: what changed, and whether it is a gain."""
