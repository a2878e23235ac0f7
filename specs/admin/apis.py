from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from specs.admin.base import ReadOnly, ServiceAdmin
from specs.compiler.packs import pack_names
from specs.importing import add_api, change_api, fetch, new_api
from specs.models import Api, Revision
from specs.pages import user_of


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
            change_api(instance, values, actor=user_of(request))
            return instance
        api = new_api(**values)
        return add_api(api, fetch(api), actor=user_of(request))


@admin.register(Revision)
class RevisionAdmin(ReadOnly):
    list_display = ["__str__", "created_at"]
    fields = ["api", "created_at", "digest", "overlay"]
