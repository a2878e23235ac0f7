"""The audit trail: who changed what."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from common.admin.actors import actors_named
from common.admin.base import ReadOnly
from common.admin.pages import show, user_of
from common.audit import AuditEntry
from tenants.access.roles import stores_of
from tenants.admin.audit_wording import ACTIONS, describe_entry
from tenants.admin.logs import LogFilter, StoreChoice
from tenants.models import Tenant


def _actions() -> list[tuple[str, Any]]:
    return [("", _("All")), *sorted(ACTIONS.items(), key=lambda choice: str(choice[1]))]


class AuditFilter(LogFilter):
    field_order = ["tenant_slug", "action", "actor", "target"]
    exact = ("tenant_slug", "action", "target")

    tenant_slug = StoreChoice(label=_("Store"), required=False)
    action = forms.ChoiceField(label=_("Action"), required=False, choices=_actions)
    actor = forms.CharField(label=_("Who"), required=False)
    target = forms.CharField(label=_("What (exact name)"), required=False)

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        actor = self.cleaned_data["actor"]
        return super().narrow(
            rows.filter(Q(actor__icontains=actor) | Q(actor__in=actors_named(actor))) if actor else rows
        )


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnly):
    in_menu = False  # it is listed beside the call log

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        """Returns the entries of the user's stores. Only superusers see entries that name no store."""
        if request.user.is_superuser:
            return AuditEntry.objects.all()
        return AuditEntry.objects.filter(tenant_slug__in=stores_of(user_of(request)).values("slug"))

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff  # the queryset holds only their stores' entries

    def audit_filter(self, obj: AuditEntry) -> dict[str, str]:
        return {"tenant_slug": obj.tenant_slug, "target": obj.target}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        form = AuditFilter(request)
        page = form.page(self.get_queryset(request))
        entries = [describe_entry(entry, form.store_names.get(entry.tenant_slug, "")) for entry in page.rows]
        return show(request, "tenants/audit/audit.html", _("Audit trail"), form=form, page=page, entries=entries)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if (entry := self.get_object(request, object_id)) is None:
            raise Http404
        if request.method == "POST":
            raise PermissionDenied
        described = describe_entry(entry, str(Tenant.objects.filter(slug=entry.tenant_slug).first() or ""))
        return show(request, "tenants/audit/audit_entry.html", described.action, described=described)
