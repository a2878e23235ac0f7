from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from specs.admin.base import ServiceAdmin
from specs.catalog import catalog_of
from specs.pages import user_of
from tenants.admin.fields import connection_fields, connection_values
from tenants.connections import save_connection
from tenants.models import Connection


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
        return save_connection(tenant, api, connection_values(values), actor=user_of(request))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return redirect("admin:tenants_connection_change", obj.pk)

    def _own_fields(self, connection: Connection) -> dict[str, forms.Field]:
        return connection_fields(catalog_of(connection.api), connection.variables, connection.credential_names)
