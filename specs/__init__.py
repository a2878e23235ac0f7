"""Turns OpenAPI documents into stored tools, and their arguments into requests."""
