"""Authenticates the management API by staff token only: a session would need CSRF checks, and keys are for agents."""

from typing import Any

from rest_framework import authentication, exceptions

from tenants.staff.tokens import use_token


class StaffTokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> Any:
        if (token := use_token(key)) is None:
            raise exceptions.AuthenticationFailed(
                "This is not a working staff token. It may have expired or been revoked, or be an agent's key."
            )
        return token.user, token
