"""Quotas for tenants and keys, and the pace that upstreams ask for."""
