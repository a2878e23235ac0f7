"""From a tool's flat arguments to an HTTP request, and from the reply to text."""
