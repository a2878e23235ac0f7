"""The call log as a CSV file."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.text import capfirst

from gateway.admin.csv_export import Rows, csv_response
from gateway.models import Call, Outcome
from specs.models import Risk
from tenants.admin.logs import newest_first
from tenants.models import Tenant
from tenants.tools.rule_wording import rule_sentence

BATCH = 2_000
_COLUMNS = (
    *("at", "tenant", "caller", "tool", "risk", "outcome", "status", "milliseconds", "request_bytes", "reply_bytes"),
    *("detail", "uid", "parent", "allowed_by", "rule"),
)


def export(calls: QuerySet[Call], stores: Mapping[int, str]) -> StreamingHttpResponse:
    """Returns a response that streams the calls as CSV.

    The rows are read after the view has returned, so all that depends on the request is worked out here.
    `calls` carries the tenant scope that it was made in.
    """
    fields = {field.name: field for field in Call._meta.fields}
    headings = [str(capfirst(fields[name].verbose_name)) for name in _COLUMNS]
    words = {value: str(label) for value, label in (*Risk.choices, *Outcome.choices)}
    zone, language = timezone.get_current_timezone(), translation.get_language()
    currencies = dict(Tenant.objects.values_list("pk", "currency"))

    @cache
    def sentence(rule: str, currency: str) -> str:
        with translation.override(language):
            return rule_sentence(json.loads(rule), currency)

    def cells(row: Any) -> list[Any]:
        shown = {
            "at": row.at.astimezone(zone).isoformat(" ", "seconds"),
            "tenant": stores.get(row.tenant, ""),
            "risk": words.get(row.risk, row.risk),
            "outcome": words.get(row.outcome, row.outcome),
            "rule": row.rule and sentence(json.dumps(row.rule), currencies.get(row.tenant, "")),
        }
        return [shown.get(name, getattr(row, name)) for name in _COLUMNS]

    def batches() -> Iterator[Rows]:
        last = None
        while batch := list(newest_first(calls, last).values_list("id", *_COLUMNS, named=True)[:BATCH]):
            yield map(cells, batch)
            last = batch[-1]

    return csv_response("calls", headings, batches())
