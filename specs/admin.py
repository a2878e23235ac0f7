from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from specs.admin_base import ReadOnly, ServiceAdmin
from specs.compiler.packs import pack_names
from specs.importing import add_api, change_api, fetch, new_api, override_tool
from specs.models import Api, AuditEntry, Revision, Tool, ToolVersion


class ApiForm(forms.ModelForm):
    pack_name = forms.ChoiceField(required=False, choices=lambda: [("", "-"), *((name, name) for name in pack_names())])


@admin.register(Api)
class ApiAdmin(ServiceAdmin):
    form = ApiForm
    list_display = ["slug", "title", "pack_name", "created_at"]
    fields = ["slug", "title", "pack_name", "source", "overlay", "hosts"]
    fixed_fields = ["slug"]

    def perform(self, request: HttpRequest, instance: Api, values: dict[str, Any]) -> Api:
        if instance.pk:
            change_api(instance, values, actor=self.actor(request))
            return instance
        api = new_api(**values)
        return add_api(api, fetch(api), actor=self.actor(request))


@admin.register(Revision)
class RevisionAdmin(ReadOnly):
    list_display = ["__str__", "created_at"]
    fields = ["api", "created_at", "digest", "overlay"]


@admin.register(Tool)
class ToolAdmin(ServiceAdmin):
    list_display = ["name", "serving", "serving__risk", "serving__area"]
    list_select_related = ["serving"]
    list_filter = ["api", "serving__risk"]
    search_fields = ["name", "serving__path", "serving__title"]
    fields = ["name", "serving", *Tool.OVERRIDES]
    readonly_fields = ["name", "serving"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def perform(self, request: HttpRequest, instance: Tool, values: dict[str, Any]) -> Tool:
        override_tool(instance, values, actor=self.actor(request))
        return instance


@admin.register(ToolVersion)
class ToolVersionAdmin(ReadOnly):
    list_display = ["tool", "method", "path", "created_at"]
    search_fields = ["tool__name"]
    fields = ["tool", "revision", "created_at", "document", "method", "path", "title", "risk"]


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnly):
    list_display = ["at", "actor", "action", "tenant_slug", "target"]
    exclude = ["user"]
