"""What a serving process holds in memory, and its MCP endpoint."""
