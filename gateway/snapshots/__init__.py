"""What a process holds in memory of each store."""
