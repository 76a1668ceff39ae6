"""Questions that take many measures, many tables or many items to answer."""
