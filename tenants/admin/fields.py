"""Form fields that the admin's pages share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from common.errors import ConfigError
from common.numbers import read_whole_number
from specs.catalog.tools import Catalog
from specs.compiler.packs import Labelled
from specs.compiler.wording import in_language
from tenants.models import ToolSet

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    _ToolSetChoices = forms.ModelMultipleChoiceField[ToolSet]  # generic in the stubs only
else:
    _ToolSetChoices = forms.ModelMultipleChoiceField

SELECTORS_HELP = _("One a line: a tool's name, API:METHOD PATH with * wildcards, API:* or *.")
_PART_LABELS = {
    "basic": {"username": _("user name"), "password": _("password")},
    "oauth2": {"client_id": _("client ID"), "client_secret": _("client secret"), "": _("or a token")},
}


class LinesField(forms.CharField):
    """A text area that holds a list of strings, one a line."""

    widget = forms.Textarea(attrs={"rows": 4, "spellcheck": "false"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (self.prepare_value(value) or "").splitlines() if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.to_python(initial) != self.to_python(data))


class WholeNumberField(forms.IntegerField):
    """A whole number, which may be typed as the page prints it."""

    # Not `type="number"`, where the browser's own language decides what a separator means.
    widget = forms.TextInput({"inputmode": "numeric", "autocomplete": "off"})

    def to_python(self, value: Any) -> int | None:
        try:
            return read_whole_number(text) if (text := "" if value is None else str(value).strip()) else None
        except ConfigError as error:
            raise forms.ValidationError(str(error)) from None


class ToolSetsField(_ToolSetChoices):
    """A checkbox for each tool set of a queryset."""

    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: ToolSet) -> str:
        return obj.title


class AllToolSetsField(ToolSetsField):
    """An optional checkbox for every tool set, labelled with its API if a pack brought it."""

    def __init__(self, label: "StrOrPromise | None" = None) -> None:
        super().__init__(ToolSet.objects.select_related("api"), label=label, required=False)

    def label_from_instance(self, obj: ToolSet) -> str:
        return f"{obj.title} · {obj.api}" if obj.api else obj.title


def set_choices(field: forms.Field, rows: QuerySet[Any]) -> None:
    """Sets the rows that a model choice field offers."""
    assert isinstance(field, forms.ModelChoiceField)
    field.queryset = rows


def connection_fields(catalog: Catalog, variables: Mapping[str, str], stored: list[str]) -> dict[str, forms.Field]:
    """Returns a form field for each variable and credential of an API. No stored secret is put in one."""
    fields: dict[str, forms.Field] = {}
    for name, default in catalog.variables.items():
        wording = _wording(name, catalog.pack.variables.get(name))
        fields[f"variables.{name}"] = forms.CharField(required=not default, initial=variables.get(name), **wording)
        fields[f"variables.{name}"].widget.attrs["placeholder"] = default
    for name in dict.fromkeys([*(catalog.pack.credentials or catalog.schemes), *stored]):
        wording, scheme = _wording(name, catalog.pack.credentials.get(name)), catalog.schemes.get(name)
        for part, label in _PART_LABELS.get(scheme.kind if scheme else "", {"": ""}).items():
            labelled = wording | {"label": f"{wording['label']}: {label}"} if label else wording
            fields[f"credentials.{name}" + (f"/{part}" if part else "")] = _secret_field(name in stored, **labelled)
    if not catalog.schemes:
        fields["header_name"] = forms.CharField(
            label=_("Header name"), required=False, help_text=_("Such as X-Api-Key.")
        )
        fields["header_value"] = _secret_field(False, label=_("Header value"))
    return fields


def _wording(name: str, labelled: Labelled | None) -> dict[str, Any]:
    labelled, language = labelled or Labelled(), get_language()
    return {"label": in_language(labelled.label, language) or name, "help_text": in_language(labelled.help, language)}


def _secret_field(is_stored: bool, **wording: Any) -> forms.Field:
    attrs = {"autocomplete": "new-password", "placeholder": _("Stored. Leave empty to keep it.") if is_stored else ""}
    return forms.CharField(required=False, widget=forms.PasswordInput(attrs), **wording)
