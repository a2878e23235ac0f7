"""Stores and their connections."""
