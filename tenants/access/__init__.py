"""Roles, the tenant scope, and the checks that come before a change to a store."""
