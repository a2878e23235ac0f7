"""Plumbing that the three apps share. It knows nothing of specs, stores or calls."""
