"""The call log as a CSV file."""

import csv
import io
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import formats, timezone
from django.utils.text import capfirst

from gateway.models import Call, Outcome
from specs.models import Risk
from tenants.admin.logs import newest_first

BATCH = 2_000
_COLUMNS = (
    *("at", "tenant", "caller", "tool", "risk", "outcome", "status", "milliseconds", "request_bytes", "reply_bytes"),
    *("detail", "uid", "parent"),
)
# Also after a separator: a spreadsheet set up for another one starts a cell there.
_FORMULA = re.compile(r'(?:^|(?<=[,;\t\r\n]))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


class _Streamed(StreamingHttpResponse):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Yields the parts one by one. Under ASGI, Django would read a synchronous iterator whole first."""
        parts = iter(self)
        while part := await sync_to_async(lambda: next(parts, b""))():
            yield part


def export(calls: QuerySet[Call], stores: Mapping[int, str]) -> StreamingHttpResponse:
    """Returns a response that streams the calls as CSV.

    The rows are read after the view has returned, so all that depends on the request is worked out here.
    `calls` carries the tenant scope that it was made in.
    """
    fields = {field.name: field for field in Call._meta.fields}
    headings = [str(capfirst(fields[name].verbose_name)) for name in _COLUMNS]
    words = {value: str(label) for value, label in (*Risk.choices, *Outcome.choices)}
    delimiter = ";" if formats.get_format("DECIMAL_SEPARATOR") == "," else ","  # as spreadsheets there expect
    zone = timezone.get_current_timezone()

    def cells(row: Any) -> list[Any]:
        shown = {
            "at": row.at.astimezone(zone).isoformat(" ", "seconds"),
            "tenant": stores.get(row.tenant, ""),
            "risk": words.get(row.risk, row.risk),
            "outcome": words.get(row.outcome, row.outcome),
        }
        return [shown.get(name, getattr(row, name)) for name in _COLUMNS]

    def parts() -> Iterator[str]:
        yield "\ufeff" + _lines([headings], delimiter)
        last = None
        while batch := list(newest_first(calls, last).values_list("id", *_COLUMNS, named=True)[:BATCH]):
            yield _lines(map(cells, batch), delimiter)
            last = batch[-1]

    disposition = f'attachment; filename="calls-{timezone.localdate()}.csv"'
    return _Streamed(parts(), content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})


def _lines(rows: Iterable[list[Any]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()
