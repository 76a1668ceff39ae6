"""Each kind of file, read rightly or refused with the cause."""
