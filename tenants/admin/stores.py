from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from specs.pages import user_of
from tenants.admin.selectors import SelectorAdmin
from tenants.models import Tenant
from tenants.selection import explain_gaps
from tenants.stores import save_tenant


@admin.register(Tenant)
class TenantAdmin(SelectorAdmin):
    list_display = ["name", "slug", "status", "writes"]
    search_fields = ["name", "slug"]
    fixed_fields = ["slug"]
    readonly_fields = ["mcp_url", "tools"]
    formfield_overrides = {models.ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}
    fieldsets = [
        (None, {"fields": ["name", "slug", "mcp_url", "time_zone", "currency"]}),
        (_("Tools"), {"fields": ["tools", "toolsets", "enable", "disable", "listing"]}),
        (_("Safety"), {"fields": ["writes", "personal_data", "result_characters"]}),
        (_("Quota"), {"fields": ["per_minute", "per_day", "concurrent"]}),
    ]

    @admin.display(description=_("Tools"))
    def tools(self, tenant: Tenant) -> str:
        return explain_gaps(tenant) if tenant.pk else "-"

    def perform(self, request: HttpRequest, instance: Tenant, values: dict[str, Any]) -> Tenant:
        return save_tenant(instance, values, actor=user_of(request))
