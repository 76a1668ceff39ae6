"""One truth against one prediction or many, as scores or item by item."""
