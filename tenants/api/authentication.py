"""Authenticates the management API by staff token only: a session would need CSRF checks, and keys are for agents."""

from django.contrib.auth.models import User
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from tenants.access.approvers import may_open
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


class IsStaff(permissions.BasePermission):
    """Lets in any token's owner, but a mere approver only to the endpoints of approvals."""

    message = "An approver's token opens only approvals/."

    def has_permission(self, request: Request, view: object) -> bool:
        return isinstance(request.user, User) and may_open(request, request.user)
