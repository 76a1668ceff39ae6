"""Plumbing that knows nothing of labels: options, extras, progress and threads."""
