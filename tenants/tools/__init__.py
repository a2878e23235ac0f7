"""Tool sets, and which tools a store offers."""
