from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from specs.admin.base import ReadOnly, ServiceAdmin
from specs.importing import override_tool
from specs.models import Tool, ToolVersion
from specs.pages import user_of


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
        override_tool(instance, values, actor=user_of(request))
        return instance


@admin.register(ToolVersion)
class ToolVersionAdmin(ReadOnly):
    list_display = ["tool", "method", "path", "created_at"]
    search_fields = ["tool__name"]
    fields = ["tool", "revision", "created_at", "document", "method", "path", "title", "risk"]
