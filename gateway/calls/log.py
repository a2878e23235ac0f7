"""Writes the call log. A write's row is committed before its request leaves; other rows go in batches."""

import asyncio
import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID, uuid4

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F

from gateway.models import Call, DailyUsage, Outcome, ToolUsage
from gateway.serving.database import DatabaseThread
from tenants.models import Key

logger = logging.getLogger(__name__)
FLUSH_SECONDS = 0.5
_MOST_WAITING = 200_000  # rows kept while the database is away
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(slots=True)
class Entry:
    """A call's row while the call runs. Lighter than a model instance."""

    tenant_id: int
    caller: str
    key_id: int | None
    tool: str
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    uid: UUID = field(default_factory=uuid4)
    risk: str = ""
    outcome: str = Outcome.SENDING
    status: int | None = None
    detail: str = ""
    charged: bool = False
    milliseconds: int = 0
    request_bytes: int = 0
    reply_bytes: int = 0
    result_characters: int = 0
    encrypted_arguments: str = ""
    day: date = date.min  # in the tenant's time zone
    row_id: int | None = None  # once a write's row is committed

    def columns(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _COLUMNS}
        return values | {"tool": _UNSTORABLE.sub("", self.tool)[:64], "detail": _UNSTORABLE.sub("", self.detail)[:300]}


_COLUMNS = [each.name for each in fields(Entry) if each.name not in ("day", "row_id")]


class CallLog:
    def __init__(self) -> None:
        self._waiting: list[Entry] = []
        self._flushing = asyncio.Lock()
        self._batches = DatabaseThread("log")
        self._writes = DatabaseThread("writes")  # never waits behind a batch

    async def begin_write(self, entry: Entry) -> None:
        """Raises a database error if the row cannot be committed."""
        entry.row_id = (await self._writes.run(Call.objects.create, **entry.columns())).pk

    def add(self, entry: Entry) -> None:
        """Takes a finished call."""
        self._waiting.append(entry)

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(FLUSH_SECONDS)
            await asyncio.shield(self.flush())

    async def flush(self) -> None:
        """Waits for a flush that is under way, whose rows may come back."""
        async with self._flushing:
            batch, self._waiting = self._waiting, []
            if batch and (unsaved := await self._batches.run(_save_what_can_be, batch)):
                self._waiting = (unsaved + self._waiting)[-_MOST_WAITING:]

    async def close(self) -> None:
        await self.flush()
        await self._batches.close()
        await self._writes.close()


def _save_what_can_be(batch: list[Entry]) -> list[Entry]:
    """Returns the rows to try again. A batch with a bad row is halved until that row stands alone."""
    try:
        _save(batch)
    except (OperationalError, InterfaceError) as error:
        logger.error("%s call log rows wait for the database: %s", len(batch), error)
        transaction.get_connection().close()
        return batch
    except Exception:
        if len(batch) > 1:
            half = len(batch) // 2
            return _save_what_can_be(batch[:half]) + _save_what_can_be(batch[half:])
        logger.exception("A call log row of store %s cannot be stored", batch[0].tenant_id)
    return []


@transaction.atomic
def _save(batch: list[Entry]) -> None:
    Call.objects.bulk_create([Call(**entry.columns()) for entry in batch if entry.row_id is None], batch_size=500)
    days: dict[tuple[int, date], Counter[str]] = defaultdict(Counter)
    tools: Counter[tuple[int, str, date]] = Counter()
    for entry in batch:
        if entry.row_id is not None:
            Call.objects.filter(pk=entry.row_id).update(**entry.columns())
        failed = entry.outcome != Outcome.OK
        days[entry.tenant_id, entry.day].update(
            calls=1, charged=entry.charged, errors=failed, milliseconds=entry.milliseconds
        )
        if entry.risk:
            tools[entry.tenant_id, entry.tool, entry.day] += 1
    for (tenant_id, day), totals in sorted(days.items()):
        _add(DailyUsage, {"tenant_id": tenant_id, "day": day}, totals)
    for (tenant_id, tool, day), calls in sorted(tools.items()):
        _add(ToolUsage, {"tenant_id": tenant_id, "tool": tool, "day": day}, {"calls": calls})
    # Through the queryset: a key's use is no change to its tenant.
    Key.objects.filter(pk__in={entry.key_id for entry in batch}).update(last_used_at=batch[-1].at)


def _add(model: Any, row: dict[str, Any], amounts: dict[str, int]) -> None:
    increments = {name: F(name) + int(amount) for name, amount in amounts.items()}
    if not model.objects.filter(**row).update(**increments):
        model.objects.bulk_create([model(**row)], ignore_conflicts=True)
        model.objects.filter(**row).update(**increments)
