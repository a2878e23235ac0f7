"""The admin's first page."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from common.admin.pages import page, show, user_of
from gateway.admin.charts import charts_context, period_of, sparkline
from gateway.call_log import usage
from gateway.reports.attention import NEARLY_SPENT, attention_for
from specs.models import Api
from tenants.access.approvers import only_approves
from tenants.access.roles import may_add_stores, stores_of
from tenants.models import Tenant

_STORES_A_PAGE = 15


@page("", "index")
def dashboard(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if only_approves(user):
        return redirect("admin:gateway_approval_changelist")
    visible = stores_of(user)
    stores = list(visible.only("name", "slug", "status", "per_day", "time_zone"))
    days = usage.last_days(stores, period_of(request))
    totals, spent = usage.by_store(visible, days), usage.quota_spent_today(stores)
    listed = [store for store in stores if store.status != Tenant.Status.CLOSED or totals[store.pk].calls]
    listed.sort(key=lambda store: -totals[store.pk].calls)
    pages = Paginator(listed, _STORES_A_PAGE).get_page(request.GET.get("page"))
    daily = usage.calls_a_day(list(pages), days)
    rows = [
        {
            "store": store,
            "totals": totals[store.pk],
            "spent": spent[store.pk],
            "outline": sparkline(daily[store.pk]),
        }
        for store in pages
    ]
    return show(
        request,
        "gateway/activity/dashboard.html",
        _("Dashboard"),
        attention=attention_for(user, stores, spent),
        rows=rows,
        pages=pages,
        nearly_spent=NEARLY_SPENT,
        has_api=Api.objects.exists(),
        may_add=may_add_stores(user),
        **charts_context(usage.by_day(visible, days), many_stores=len(stores) > 1),
    )
