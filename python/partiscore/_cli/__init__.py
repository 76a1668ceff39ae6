"""The `partiscore` command: thin layers on the library, and the readers of files."""
