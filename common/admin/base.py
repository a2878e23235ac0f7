"""What the three apps' admin classes share."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.text import capfirst

from common.admin.pages import add_error
from common.errors import PortariaError


class Base(admin.ModelAdmin):
    """For superusers, unless a subclass says otherwise. Nothing is deleted through a model form."""

    in_menu = True
    show_facets = admin.ShowFacets.NEVER

    def menu_links(self, request: HttpRequest) -> list[tuple[Any, str]]:
        """Further entries for the menu, after this model's: each a label and a URL."""
        return []

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(
            request, {"title": capfirst(self.opts.verbose_name_plural), **(extra_context or {})}
        )

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **options: Any) -> HttpResponse:
        if context["subtitle"]:  # the object's name makes a better title than "Change person"
            context |= {"title": context["subtitle"], "subtitle": None}
        return super().render_change_form(request, context | {"show_save_and_add_another": False}, *args, **options)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """The audit trail has every change, also those made by a command or the API."""
        if (obj := self.get_object(request, unquote(object_id))) is None:
            raise Http404
        if not self.has_view_permission(request, obj):
            raise PermissionDenied
        return redirect(f"{reverse('admin:specs_auditentry_changelist')}?{urlencode(self.audit_filter(obj))}")

    def audit_filter(self, obj: Any) -> dict[str, str]:
        return {"target": str(obj)}

    def _get_obj_does_not_exist_redirect(self, request: HttpRequest, opts: Any, object_id: str) -> HttpResponse:
        raise Http404


class ReadOnly(Base):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ServiceAdmin(Base):
    """A model form whose change is made by the function that the command line and the API call too."""

    fixed_fields: list[str] = []  # set once, when the object is added

    def perform(self, request: HttpRequest, instance: Any, values: dict[str, Any]) -> Any:
        """Makes the change and returns the saved object. `values` holds only the fields that the person changed."""
        raise NotImplementedError

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*self.readonly_fields, *(self.fixed_fields if obj else [])]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        model_admin = self

        class Form(super().get_form(request, obj, change, **options)):  # type: ignore[misc]
            instance: Any

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs)
                for field in self.fields.values():
                    # Tells what this person changed from what a colleague changed since the page was opened.
                    field.show_hidden_initial = obj is not None and not isinstance(field.widget, forms.PasswordInput)

            def _post_clean(self) -> None:
                # Done as the last step of validation, so that a refusal shows on the form with all that was typed.
                if self.errors:
                    return
                names = self.changed_data if obj else self.cleaned_data
                values = {name: _empty_as_default(self, name) for name in names}
                try:
                    self.instance = model_admin.perform(request, self.instance, values)
                except PortariaError as error:
                    add_error(self, error)

        return Form

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """`perform` has saved it."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        """`perform` has saved them."""


def _empty_as_default(form: Any, name: str) -> Any:
    value = form.cleaned_data[name]
    return [] if value is None and isinstance(form.fields[name], forms.JSONField) else value
