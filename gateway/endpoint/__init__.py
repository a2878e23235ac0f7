"""The web server and its MCP endpoint."""
