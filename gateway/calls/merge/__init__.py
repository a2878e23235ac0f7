"""Merged updates: a write that replaces a record is laid over the stored one first."""
