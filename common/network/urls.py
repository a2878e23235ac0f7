"""Tells a URL from a path on disk."""


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))
