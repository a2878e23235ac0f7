"""Makes the latest intent win among the writes that set the same fields of a record. It runs in a transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from gateway.calls.changes import FieldChange, Path, overlapping
from gateway.calls.writes.stored import HeldWrite
from gateway.models import Approval

Status = Approval.Status


@dataclass(frozen=True)
class Rival:
    """An open request that sets some of the same fields."""

    approval: Approval
    write: HeldWrite


def open_requests(store: int) -> QuerySet[Approval]:
    waiting = Q(status=Status.PENDING, expires_at__gt=timezone.now())
    return Approval.objects.filter(waiting | Q(status=Status.RUNNING), tenant_id=store)


def rivals_among(requests: QuerySet[Approval], fields: Sequence[FieldChange]) -> list[Rival]:
    """Returns those of a record's requests that set any of these fields, oldest first."""
    rivals = [Rival(each, HeldWrite.decrypted(each.encrypted_request)) for each in requests.order_by("pk")]
    paths = [change.path for change in fields]
    return [rival for rival in rivals if overlapping(paths, (change.path for change in rival.write.fields or []))]


def replace_own(rivals: Sequence[Rival], caller: str, newer: UUID, given: Sequence[Path]) -> list[str]:
    """Ends a caller's own older requests, and returns what it must be told. `newer` is a request's or a call's id.

    A deletion stays, as emptying a record and then filling it is no correction.
    """
    notes = []
    for rival in (rival for rival in rivals if rival.approval.caller_identity == caller and not rival.write.deletes):
        row = Approval.objects.filter(pk=rival.approval.pk)
        row.update(replaced_by=newer)  # one that is being approved right now looks at this before it is sent
        if row.filter(status=Status.PENDING).update(status=Status.REPLACED):
            note = f"It replaces your request {rival.approval.uid}, which will not be sent."
            kept = set(overlapping(given, rival.write.given))
            if dropped := ", ".join(_name(path) for path in rival.write.given if path not in kept)[:200]:
                note += f" That one also set {dropped}: ask for that again if it is still wanted."
            notes.append(note)
    return notes


def _name(path: Path) -> str:
    """Returns a field's name. An entry is named by its list alone, as its key may be a masked value."""
    fields = list(takewhile(str.isidentifier, path))
    return ".".join(fields) if len(fields) == len(path) else f"another entry of {fields[0] if fields else 'the list'}"
