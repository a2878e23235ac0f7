"""The management API for APIs, tools and refreshes, and what all of its endpoints share."""
