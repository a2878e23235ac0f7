"""The base classes, errors, filters and paging of the management API."""
