"""Runs an agent's Python in a sandbox that reaches nothing but the functions it is handed."""
