"""A store's first page."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from tenants.admin.pages import show_store, store_page
from tenants.models import Tenant
from tenants.selection import explain_gaps


@store_page("overview/", "store")
def overview(request: HttpRequest, store: Tenant) -> HttpResponse:
    return show_store(request, store, "tenants/overview.html", _("Overview"), "overview", tools=explain_gaps(store))
