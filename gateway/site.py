"""The admin site: its menu, and our own pages beside the model forms."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, URLResolver, path

from common.admin.pages import PAGES

_APP_ORDER = ["tenants", "gateway", "specs"]  # what is used daily comes first
_MODEL_ORDER = ["Tenant", "ToolSet", "Key", "Person", "Approval", "Call", "Api", "Tool"]  # the same in any language


def _place(name: str, order: list[str]) -> int:
    return order.index(name) if name in order else len(order)


class PortariaSite(admin.AdminSite):
    site_header = site_title = "Portaria"
    site_url = None

    def get_urls(self) -> list[URLPattern | URLResolver]:
        return [*(path(route, self.admin_view(view), name=name) for route, view, name in PAGES), *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda entry: _place(entry["object_name"], _MODEL_ORDER))
            app["models"] = [link for entry in app["models"] for link in self._menu_entries(request, entry)]
        return sorted((app for app in apps if app["models"]), key=lambda app: _place(app["app_label"], _APP_ORDER))

    def _menu_entries(self, request: HttpRequest, entry: dict[str, Any]) -> list[dict[str, Any]]:
        model_admin: Any = self.get_model_admin(entry["model"])
        links = model_admin.menu_links(request) if hasattr(model_admin, "menu_links") else []
        own = [entry] if getattr(model_admin, "in_menu", True) else []
        return own + [{"name": label, "admin_url": url, "object_name": url, "view_only": True} for label, url in links]
