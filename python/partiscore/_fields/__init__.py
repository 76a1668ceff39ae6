"""The scores that a field's papers report: of objects, entities and overlapping groups."""
