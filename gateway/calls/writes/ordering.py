"""Makes the latest intent win among the writes that set the same fields of a record. It runs in a transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from gateway.calls.changes import Path
from gateway.calls.writes.intents import overlapping
from gateway.calls.writes.stored import HeldWrite
from gateway.models import Approval

Status = Approval.Status


@dataclass(frozen=True)
class Rival:
    """An open request that sets some of the same fields."""

    approval: Approval
    write: HeldWrite
    other_fields: list[Path]  # that only it sets


def open_requests(store: int) -> QuerySet[Approval]:
    waiting = Q(status=Status.PENDING, expires_at__gt=timezone.now())
    return Approval.objects.filter(waiting | Q(status=Status.RUNNING), tenant_id=store)


def rivals_among(requests: QuerySet[Approval], fields: Sequence[Path]) -> list[Rival]:
    """Returns those of a record's requests that set any of these fields, oldest first."""
    found = []
    for approval in requests.order_by("pk"):
        write = HeldWrite.decrypted(approval.encrypted_request)
        if shared := set(overlapping(fields, write.fields or [])):
            found.append(Rival(approval, write, [path for path in write.fields or [] if path not in shared]))
    return found


def replace_own(rivals: Sequence[Rival], caller: str, newer: UUID) -> list[str]:
    """Ends a caller's own older requests, and returns what it must be told. `newer` is a request's or a call's id."""
    notes = []
    for rival in (rival for rival in rivals if rival.approval.caller_identity == caller):
        row = Approval.objects.filter(pk=rival.approval.pk)
        row.update(replaced_by=newer)  # one that is being approved right now looks at this before it is sent
        if row.filter(status=Status.PENDING).update(status=Status.REPLACED):
            note = f"It replaces your request {rival.approval.uid}, which will not be sent."
            if dropped := ", ".join(".".join(path) for path in rival.other_fields)[:200]:
                note += f" That one also set {dropped}: ask for that again if it is still wanted."
            notes.append(note)
    return notes
