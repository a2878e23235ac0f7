"""The management API."""

API_APPS = ["rest_framework"]
