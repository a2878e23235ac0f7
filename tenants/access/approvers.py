"""Keeps approvers to their part of the admin and the API. A URL is closed to them unless it is named here."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest

from tenants.access.middleware import widen_scope
from tenants.access.roles import may_add_stores, roles_of
from tenants.models import Role

# The starts of URLs' names.
_REQUESTS = (
    "admin:approval",
    "admin:gateway_approval_",
    "admin:changes_report",
    "admin:changes_export",
    "admin:index",
    "api:approval",
)
_OWN_ACCOUNT = ("account_", "mfa_", "admin:password_change", "admin:logout", "admin:token", "admin:jsi18n")


def is_open_to_approvers(view_name: str) -> bool:
    return view_name.startswith((*_REQUESTS, *_OWN_ACCOUNT))


def only_approves(user: Any) -> bool:
    """Tells whether a person is an approver and nothing more, in any store."""
    if not isinstance(user, User) or user.is_superuser:
        return False
    return set(roles_of(user).values()) == {Role.APPROVER} and not may_add_stores(user)


def may_open(request: HttpRequest, user: User) -> bool:
    """Tells whether a person may go on to a URL's own checks. A mere approver may only to theirs."""
    return is_open_to_approvers(_name_of(request)) or not only_approves(user)


def add_approved_stores(request: HttpRequest, user: User) -> None:
    """Adds the stores in which a person is an approver to the tenant scope, if the URL is about requests."""
    if _name_of(request).startswith(_REQUESTS) and not user.is_superuser:
        for store, role in roles_of(user).items():
            if role == Role.APPROVER:
                widen_scope(store)


def _name_of(request: HttpRequest) -> str:
    return request.resolver_match.view_name if request.resolver_match else ""
