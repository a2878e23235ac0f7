"""Generates OAuth access and refresh tokens."""

import secrets
from base64 import urlsafe_b64encode
from datetime import timedelta
from uuid import UUID

from django.utils.crypto import salted_hmac

ACCESS_PREFIX = "prt-at_"  # tells the router a token that it may not have loaded yet from a wrong key
SCOPE = "mcp"  # the only one: a person narrows access on the consent page, whatever the client asks for
REFRESH_GRACE = timedelta(minutes=2)  # apps refresh once for each parallel call, some in bursts of over a minute
_REFRESH_PREFIX = "prt-rt_"


def new_access_token(request: object) -> str:
    return ACCESS_PREFIX + secrets.token_urlsafe(32)


def new_refresh_token(request: object) -> str:
    return _REFRESH_PREFIX + secrets.token_urlsafe(32)


def next_refresh_token(refresh_token: str, family: UUID) -> str:
    """Returns the refresh token that follows this one.

    It is derived, so that a repeated refresh can be given the same tokens although only their digests are stored.
    Deriving it takes the token before it, the secret key and the family's id, which only the database holds.
    """
    return _derive(_REFRESH_PREFIX, refresh_token, family)


def paired_access_token(refresh_token: str, family: UUID) -> str:
    """Returns the access token that a refresh gives together with this refresh token."""
    return _derive(ACCESS_PREFIX, refresh_token, family)


def _derive(prefix: str, token: str, family: UUID) -> str:
    digest = salted_hmac(f"gateway.oauth.tokens:{prefix}", f"{family}:{token}", algorithm="sha256").digest()
    return prefix + urlsafe_b64encode(digest).decode().rstrip("=")
