"""The public table: ordering, showing and storing it."""
