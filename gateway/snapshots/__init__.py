"""Each store's configuration as a process holds it in memory, so that a call needs no query."""
