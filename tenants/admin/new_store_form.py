"""The fields that the guided flow and the CSV page share."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from specs.models import Api
from tenants.access.roles import stores_of
from tenants.admin.fields import set_choices
from tenants.models import Tenant


class NewStoreForm(forms.Form):
    """A form that asks for the API to connect, and for a store to copy if the person has any."""

    source_help: Any

    api = forms.ModelChoiceField(Api.objects.all(), label=_("API"), empty_label=None)
    source = forms.ModelChoiceField(
        Tenant.objects.none(), label=_("Copy the set-up of"), required=False, empty_label=_("No store: start afresh")
    )

    def __init__(self, user: User, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if (stores := stores_of(user)).exists():
            set_choices(self.fields["source"], stores)
            self.fields["source"].help_text = self.source_help
        else:
            del self.fields["source"]
