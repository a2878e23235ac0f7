"""Change sets: proposing, deciding, running and undoing them."""
