"""Keyword search over a store's tools."""
