"""How a tool that is an HTTP operation is sent, and its reply read."""
