"""The admin site: its menu, and our own pages beside the model forms."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import path

from specs.pages import PAGES

_APP_ORDER = ["tenants", "specs", "gateway"]
_FIRST_MODELS = ["Tenant", "Api", "Approval", "Call"]


class PortariaSite(admin.AdminSite):
    site_header = site_title = "Portaria"
    site_url = None

    def get_urls(self) -> list[Any]:
        return [*(path(route, self.admin_view(view), name=name) for route, view, name in PAGES), *super().get_urls()]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda entry: entry["object_name"] not in _FIRST_MODELS)
            app["models"] = [link for entry in app["models"] for link in self._menu_entries(request, entry)]
        order = {label: place for place, label in enumerate(_APP_ORDER)}
        return sorted((app for app in apps if app["models"]), key=lambda app: order.get(app["app_label"], len(order)))

    def _menu_entries(self, request: HttpRequest, entry: dict[str, Any]) -> list[dict[str, Any]]:
        model_admin: Any = self.get_model_admin(entry["model"])
        links = model_admin.menu_links(request) if hasattr(model_admin, "menu_links") else []
        own = [entry] if getattr(model_admin, "in_menu", True) else []
        return own + [{"name": label, "admin_url": url, "object_name": url, "view_only": True} for label, url in links]
