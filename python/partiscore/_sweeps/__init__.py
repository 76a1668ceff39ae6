"""Every cut of a tree, and every threshold on scored pairs."""
