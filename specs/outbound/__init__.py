"""Every request that leaves Portaria: where it may go, what it carries and when it is repeated."""
