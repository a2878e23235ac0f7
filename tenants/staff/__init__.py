"""People, their roles, and the keys and tokens that they hold."""
