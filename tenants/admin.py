from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from specs.admin_base import ServiceAdmin
from specs.catalog import catalog_of
from tenants.connections import save_connection
from tenants.forms import LinesField, connection_fields, connection_values
from tenants.keys import create_key, revoke_key
from tenants.models import Connection, Key, Tenant, ToolSet
from tenants.selection import explain_gaps
from tenants.stores import save_tenant
from tenants.toolsets import save_toolset


class SelectorAdmin(ServiceAdmin):
    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if isinstance(db_field, models.JSONField):
            help_text = _("One a line: a tool's name, API:METHOD PATH with * wildcards, API:* or *.")
            return LinesField(label=db_field.verbose_name.capitalize(), required=False, help_text=help_text)
        return super().formfield_for_dbfield(db_field, request, **options)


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
        return save_tenant(instance, values, actor=self.actor(request))


@admin.register(ToolSet)
class ToolSetAdmin(SelectorAdmin):
    list_display = ["name", "summary"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.api_id)

    def perform(self, request: HttpRequest, instance: ToolSet, values: dict[str, Any]) -> ToolSet:
        return save_toolset(instance, values, actor=self.actor(request))


@admin.register(Connection)
class ConnectionAdmin(ServiceAdmin):
    list_display = ["tenant", "api", "credential_names"]
    fixed_fields = ["tenant", "api"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["tenant", "api", *([*self._own_fields(obj), "paced", "base_url", "send_to"] if obj else [])]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        form = type("ConnectionForm", (forms.ModelForm,), self._own_fields(obj) if obj else {})
        return super().get_form(request, obj, change, form=form, **options)

    def perform(self, request: HttpRequest, instance: Connection, values: dict[str, Any]) -> Connection:
        tenant, api = (instance.tenant, instance.api) if instance.pk else (values["tenant"], values["api"])
        return save_connection(tenant, api, connection_values(values), actor=self.actor(request))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return redirect("admin:tenants_connection_change", obj.pk)

    def _own_fields(self, connection: Connection) -> dict[str, forms.Field]:
        return connection_fields(catalog_of(connection.api), connection.variables, connection.credential_names)


@admin.register(Key)
class KeyAdmin(ServiceAdmin):
    list_display = ["name", "tenant", "prefix", "last_used_at", "revoked_at"]
    fields = ["tenant", "name", "expires_at"]
    actions = ["revoke"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def perform(self, request: HttpRequest, instance: Key, values: dict[str, Any]) -> Key:
        key, secret = create_key(**values, actor=self.actor(request))
        key.secret = secret  # type: ignore[attr-defined]
        return key

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "title": _("Key created"), "key": obj}
        return render(request, "tenants/key_created.html", context)

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: Any) -> None:
        for key in keys:
            revoke_key(key, actor=self.actor(request))
