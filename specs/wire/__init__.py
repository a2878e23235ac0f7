"""Turns a tool's flat arguments into an HTTP request, and reads the reply."""
