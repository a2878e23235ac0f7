"""Opens the tenant scope for a request."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.http import HttpRequest, HttpResponse
from django_scopes import get_scope, scope

from tenants.access.roles import roles_of
from tenants.models import Role

View = Callable[[HttpRequest], HttpResponse]


def scope_of(user: Any) -> AbstractContextManager[None]:
    """Returns a user's tenant scope: all stores for a superuser, their own for staff, and none for others.

    The stores in which they only approve are added for the URLs that are open to approvers.
    """
    if user.is_superuser:
        return scope(tenant=None)
    roles = roles_of(user) if user.is_authenticated else {}
    return scope(tenant=[store for store, role in roles.items() if role >= Role.VIEWER])


def widen_scope(tenant_id: int) -> None:
    """Lets the running request see one more store, such as one that its user has just become a member of."""
    if isinstance(tenants := get_scope().get("tenant"), list):
        tenants.append(tenant_id)


def tenant_scope(get_response: View) -> View:
    """Returns middleware that runs each request in its user's tenant scope."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with scope_of(request.user):
            return get_response(request)

    return middleware
