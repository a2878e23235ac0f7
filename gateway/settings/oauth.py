"""OAuth for stores' MCP URLs."""

OAUTH_APPS: list[str] = []
