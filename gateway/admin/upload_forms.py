"""The two forms of an uploaded spreadsheet: its file, then its columns."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from gateway.approvals.sheets.entries import Choices, Matching
from gateway.approvals.sheets.headings import Headings, Table, letter_of
from gateway.approvals.values import language
from specs.catalog.tools import catalogs
from specs.compiler.sheets import Column, Sheet
from specs.compiler.wording import in_language
from tenants.models import Connection, Tenant

_ANSWERS = ("mark-", "round-")


class FileForm(forms.Form):
    store = forms.ModelChoiceField(Tenant.objects.none(), label=_("Store"), to_field_name="slug")
    tool = forms.ChoiceField(label=_("What the sheet holds"), widget=forms.RadioSelect)
    file = forms.FileField(
        label=_("CSV file or workbook"),
        help_text=_("Up to 10,000 rows and 10 MB. You will match its columns next."),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xlsm,.xlsb,.xls,.ods"}),
    )

    def __init__(self, stores: QuerySet[Tenant], *data: Any, store: str = "") -> None:
        slugs = list(stores.values_list("slug", flat=True)[:2])
        super().__init__(*data)
        self.initial = {"store": slugs[0] if len(slugs) == 1 else store}
        connected = catalogs(pk__in=Connection.objects.filter(tenant__in=stores).values("api"))
        kinds = [
            (catalog.title, name, in_language(sheet.title, language()))
            for catalog in connected.values()
            for name, tool in catalog.tools.items()
            if (sheet := tool.definition.sheet)
        ]
        has_several = len({api for api, _name, _title in kinds}) > 1
        self.kinds = [(name, f"{title} ({api})" if has_several else title) for api, name, title in kinds]
        fields: dict[str, Any] = self.fields
        fields["store"].queryset, fields["tool"].choices = stores, self.kinds


class ColumnsForm(forms.Form):
    """Asks which of a table's columns holds each of a sheet's. It starts from a guess."""

    def __init__(self, sheet: Sheet, table: Table, choices: Choices, data: QueryDict | None) -> None:
        super().__init__(data)
        self._sheet = sheet
        guessed, by_code = Headings(sheet).guess(table)
        places = [(place, f"{letter_of(place)}: {table.heading(place)}".rstrip(": ")) for place in table.filled]
        for name, column in sheet.columns.items():
            label, is_needed = in_language(column.label, language()), column.type != "text" and not column.optional
            self.fields[f"column-{name}"] = forms.TypedChoiceField(
                label=_("Column that names each record") if column.codes else label,
                choices=[("", _("Choose a column") if is_needed else _("Not in this sheet")), *places],
                coerce=int,
                empty_value=None,
                required=is_needed,
                initial=guessed.get(name),
                help_text=_("An empty cell leaves it as it is.") if column.optional else "",
            )
            if column.codes:
                self.fields["named_by"] = forms.ChoiceField(
                    label=_("That column holds"),
                    choices=[("id", label), ("code", in_language(column.codes.label, language()))],
                    widget=forms.RadioSelect,
                    initial="code" if by_code else "id",
                )
            if column.type == "text":
                self.fields[f"same-{name}"] = _same_field(column, choices.get(name), name in guessed)

    def clean(self) -> None:
        taken = set()
        for name, column in self._sheet.columns.items():
            place, same = (self.cleaned_data.get(f"{kind}-{name}") for kind in ("column", "same"))
            if place is not None and place in taken:
                self.add_error(f"column-{name}", _("This column is already used above."))
            if column.type == "text" and (place is None) == (not same):
                self.add_error(f"same-{name}", _("Choose either a column or one value for every row."))
            taken.add(place)

    @property
    def answers(self) -> dict[str, str]:
        """Returns the answers to the questions that reading the columns has raised so far."""
        return {key: self.data[key] for key in self.data if key.startswith(_ANSWERS)}

    def matching(self) -> Matching:
        given, names = self.cleaned_data, self._sheet.columns
        return Matching(
            {name: place for name in names if (place := given[f"column-{name}"]) is not None},
            given.get("named_by") == "code",
            {name: value for name in names if (value := given.get(f"same-{name}"))},
            self.answers,
        )


def _same_field(column: Column, choices: Any, has_column: bool) -> forms.Field:
    label = _("%(column)s, if it is the same in every row") % {"column": in_language(column.label, language())}
    if not choices:
        return forms.CharField(label=label, required=False, max_length=200, help_text=_("Type its id."))
    options = [(value, name if name == value else f"{name} ({value})") for value, name in choices.items()]
    only = options[0][0] if len(options) == 1 and not has_column else None
    return forms.ChoiceField(label=label, required=False, choices=[("", "---------"), *options], initial=only)
