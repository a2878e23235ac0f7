"""Finds tools by words."""
