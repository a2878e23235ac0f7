"""Sends requests to upstreams and fetches sources: addresses, credentials, sign-in and retries."""
