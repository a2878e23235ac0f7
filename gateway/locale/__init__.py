"""Translations and date formats."""
