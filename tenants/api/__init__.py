"""The management API for stores and what they own."""
