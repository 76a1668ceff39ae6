"""What `partiscore.plot` draws."""
