"""Turns a reply into a masked value, and a value into text."""
