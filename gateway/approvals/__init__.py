"""Deciding writes that are held for approval, and undoing writes that were sent."""
