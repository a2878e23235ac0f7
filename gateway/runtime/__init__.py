"""Runs the call pipeline, and lets synchronous code use it."""
