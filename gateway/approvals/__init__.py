"""Writes that wait for a person, and writes that a person takes back."""
