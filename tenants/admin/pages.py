"""Pages that belong to one store."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from common.admin.pages import page, show, user_of
from tenants.access.roles import has_role, require_role, stores_of
from tenants.models import Role, Tenant

StoreView = Callable[..., HttpResponse]


def store_page(
    route: str, name: str, *, see: Role = Role.VIEWER, change: Role = Role.OWNER
) -> Callable[[StoreView], StoreView]:
    """Serves `view(request, store)` under a store's URL. Outsiders get 404, and members without the role 403."""

    def register(view: StoreView) -> StoreView:
        @page(f"tenants/tenant/<int:store_id>/{route}", name)
        @wraps(view)
        def guarded(request: HttpRequest, store_id: int, **arguments: Any) -> HttpResponse:
            store = get_object_or_404(stores_of(user_of(request)), pk=store_id)
            require_role(user_of(request), store, see if request.method in ("GET", "HEAD") else change)
            return view(request, store, **arguments)

        return view

    return register


def store_context(request: HttpRequest, store: Tenant, tab: str) -> dict[str, Any]:
    """Returns the context of templates/tenants/store_header.html."""
    is_open, user = store.status != Tenant.Status.CLOSED, user_of(request)
    return {
        "store": store,
        "tab": tab,
        "can_operate": is_open and has_role(user, store, Role.OPERATOR),
        "can_own": is_open and has_role(user, store, Role.OWNER),
    }


def show_store(
    request: HttpRequest, store: Tenant, template: str, title: object, tab: str, **context: Any
) -> TemplateResponse:
    """Renders a template that extends tenants/store_page.html."""
    return show(request, template, title, **store_context(request, store, tab), **context)
