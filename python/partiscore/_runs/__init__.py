"""What many runs agree on, with no truth."""
