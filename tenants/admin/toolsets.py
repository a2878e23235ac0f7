from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from specs.pages import user_of
from tenants.admin.selectors import SelectorAdmin
from tenants.models import ToolSet
from tenants.toolsets import save_toolset


@admin.register(ToolSet)
class ToolSetAdmin(SelectorAdmin):
    list_display = ["name", "summary"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.api_id)

    def perform(self, request: HttpRequest, instance: ToolSet, values: dict[str, Any]) -> ToolSet:
        return save_toolset(instance, values, actor=user_of(request))
