"""Authenticates the management API by staff token only: a session would need CSRF checks, and keys are for agents."""

from django.contrib.auth.models import User
from rest_framework import authentication, exceptions

from tenants.models import StaffToken
from tenants.staff.tokens import use_token


class StaffTokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, StaffToken]:
        if (token := use_token(key)) is None:
            raise exceptions.AuthenticationFailed(
                "This is not a working staff token. It may have expired or been revoked, or be an agent's key."
            )
        return token.user, token
