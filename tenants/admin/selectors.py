"""The base admin of models that hold lists of selectors."""

from typing import Any

from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from common.admin.base import ServiceAdmin
from tenants.admin.fields import LinesField, WholeNumberField


class SelectorAdmin(ServiceAdmin):
    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if isinstance(db_field, models.JSONField):
            help_text = _("One a line: a tool's name, API:METHOD PATH with * wildcards, API:* or *.")
            return LinesField(label=db_field.verbose_name.capitalize(), required=False, help_text=help_text)
        if isinstance(db_field, models.IntegerField):
            return db_field.formfield(form_class=WholeNumberField)
        return super().formfield_for_dbfield(db_field, request, **options)
