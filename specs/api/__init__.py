"""The management API for APIs, tools and refreshes."""
