from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from specs.admin.base import ServiceAdmin
from specs.pages import user_of
from tenants.keys import create_key, revoke_key
from tenants.models import Key


@admin.register(Key)
class KeyAdmin(ServiceAdmin):
    list_display = ["name", "tenant", "prefix", "last_used_at", "revoked_at"]
    fields = ["tenant", "name", "expires_at"]
    actions = ["revoke"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def perform(self, request: HttpRequest, instance: Key, values: dict[str, Any]) -> Key:
        key, secret = create_key(**values, actor=user_of(request))
        key.secret = secret  # type: ignore[attr-defined]
        return key

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        context = {**self.admin_site.each_context(request), "title": _("Key created"), "key": obj}
        return render(request, "tenants/key_created.html", context)

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: Any) -> None:
        for key in keys:
            revoke_key(key, actor=user_of(request))
