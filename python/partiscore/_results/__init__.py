"""What the calls return: reports and scoreboards."""
