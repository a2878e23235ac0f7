"""Quotas for stores and keys, and pacing under upstreams' rate limits."""
