"""What tokens look like, and how long they last."""

import secrets
from datetime import timedelta

from oauth2_provider.settings import oauth2_settings

ACCESS_PREFIX = "prt-at_"  # tells the router a token that it may not have loaded yet from a wrong key
SCOPE = "mcp"  # the only one: a person narrows access on the consent page, whatever the client asks for


def new_access_token(request: object) -> str:
    return ACCESS_PREFIX + secrets.token_urlsafe(32)


def new_refresh_token(request: object) -> str:
    return f"prt-rt_{secrets.token_urlsafe(32)}"


def idle_limit() -> timedelta:
    """For how long after its access token expires a grant can be refreshed."""
    return timedelta(seconds=oauth2_settings.REFRESH_TOKEN_EXPIRE_SECONDS)
