"""The `partiscore` command: a thin layer on `compare_many`."""
