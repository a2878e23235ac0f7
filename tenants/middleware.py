from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django_scopes import scope

View = Callable[[HttpRequest], HttpResponse]


def tenant_scope(get_response: View) -> View:
    """Opens the tenant scope once for a request: every store for a superuser, none for anyone else."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with scope(tenant=None if request.user.is_superuser else []):
            return get_response(request)

    return middleware
