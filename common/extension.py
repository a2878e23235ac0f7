"""The name of Portaria's OpenAPI extension, which the compiler reads and the management API writes."""

EXTENSION = "x-portaria"
