"""What a caller is told of its change set, and how it takes one back. Each function runs in a transaction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from common.errors import ArgumentError
from common.json import json_text
from gateway.approvals.status import replacement_of, result_of, with_id
from gateway.calls.writes.holding import link_to
from gateway.models import Approval, Change
from gateway.models.approvals import AWAITING, SetStatus
from gateway.outcomes import Result, with_notes
from gateway.snapshots.store import Snapshot
from specs.compiler.text import shorten

Status, RowStatus = Approval.Status, Change.Status
_MOST_FAILURES = 20
# In the order in which one part's status stands for a set across stores.
_ADVICE = {
    Status.PREPARING: "Its records are being read, and nothing has been sent. Ask again in a moment.",
    Status.RUNNING: "It is being sent. Ask again in a moment.",
    Status.PENDING: "A person must decide before anything more is sent. Ask again later, and do not repeat it.",
    Status.SCHEDULED: "It was approved, and starts at `starts_at`. Do not repeat it.",
    Status.PAUSED: "It has paused itself. A person can resume it, so do not repeat it.",
    Status.STOPPED: "A person has stopped it, and can resume it. Rows that are `pending` have not been sent.",
    Status.UNKNOWN: "It was sent, and an outcome is unknown. Check with a read before repeating that row.",
    Status.PARTIAL: "Only the rows that are `done` were carried out. Do not repeat those.",
    Status.PARTLY_UNDONE: "It was carried out, and a person has since undone the rows that are `undone`.",
    Status.DONE: "It was carried out. Do not repeat it.",
    Status.UNDONE: "It was carried out, and a person has since undone it.",
    Status.FAILED: "It was not carried out.",
    Status.REJECTED: "It was rejected, and nothing was sent.",
    Status.EXPIRED: "Nobody decided in time, and nothing was sent.",
    Status.REPLACED: "Your newer call for the same fields took its place, and this one was not sent.",
    Status.WITHDRAWN: "You withdrew it, and nothing was sent.",
    Status.CANCELLED: "It was cancelled, as its store or its caller could no longer write, and nothing was sent.",
}
_CARRIED_OUT = {Status.DONE, Status.UNDONE}


def status_of(parts: Sequence[Approval]) -> SetStatus:
    """Returns the one status of a set's parts: the one that most needs saying."""
    statuses = {part.current_status for part in parts}
    first = next(status for status in _ADVICE if status in statuses)
    if first == Status.DONE and len(statuses) > 1:
        return Status.PARTLY_UNDONE if statuses == _CARRIED_OUT else Status.PARTIAL
    return first


def own_parts(stores: Mapping[int, Snapshot], identities: list[str], request_id: str | UUID) -> list[Approval]:
    try:
        uid = UUID(str(request_id).strip())
    except ValueError:
        uid = UUID(int=0)
    if parts := list(
        Approval.objects.filter(with_id(uid), tenant__in=stores, caller_identity__in=identities).order_by("pk")
    ):
        return parts
    raise ArgumentError("id: you have no request with this id. Give the one from the call that was held")


def report(stores: Mapping[int, Snapshot], identities: list[str], request_id: str | UUID) -> Result:
    """Returns how a caller's set stands in the stores within its reach, with counts and the rows that failed."""
    parts = own_parts(stores, identities, request_id)
    first, status = parts[0], status_of(parts)
    answer: dict[str, Any] = {
        "id": str(first.request_id),
        "status": status.value,
        "link": link_to(first),
        "note": _ADVICE[status],
    }
    answer["rows"] = dict(sum((part.row_counts() for part in parts), Counter[str]()))
    if first.shared_id:
        answer["stores"] = {stores[part.tenant_id].slug: part.current_status.value for part in parts}
    if reasons := " ".join(dict.fromkeys(part.reason for part in parts if part.reason)):
        answer["reason"] = reasons
    if starts := [part.starts_at for part in parts if part.starts_at and part.status == Status.SCHEDULED]:
        answer["starts_at"] = min(starts).isoformat(timespec="seconds")
    if first.shared_id or first.size > 1 or (row := first.rows.first()) is None:
        failures = _failures(parts, stores)
        return Result([json_text(answer | ({"failed": failures} if failures else {}))])
    answer["tool"] = row.tool
    if newer := replacement_of(row):
        answer["replaced_by"] = str(newer.request_id)
    result = result_of(row, stores[row.tenant_id].shows_personal_data) if row.status != RowStatus.PENDING else None
    return Result(with_notes(json_text(answer), result.blocks if result else []))


def withdraw(stores: Mapping[int, Snapshot], identities: list[str], request_id: str) -> Result:
    """Takes back the parts of a caller's set that still wait."""
    parts = own_parts(stores, identities, request_id)
    waiting = [part for part in parts if part.current_status in AWAITING]
    withdrawn = sum(
        Approval.objects.filter(pk=part.pk, status__in=AWAITING).update(status=part.ending(Status.WITHDRAWN))
        for part in waiting
    )
    if not withdrawn and (status := status_of(parts)) != Status.WITHDRAWN:
        raise ArgumentError(f"id: this request no longer waits, as it is {status.value}. {_ADVICE[status]}")
    return report(stores, identities, request_id)


def _failures(parts: list[Approval], stores: Mapping[int, Snapshot]) -> list[dict[str, Any]]:
    rows = Change.objects.filter(approval__in=parts, status__in=(RowStatus.FAILED, RowStatus.UNKNOWN))
    failures = []
    for row in rows[:_MOST_FAILURES]:
        result = result_of(row, stores[row.tenant_id].shows_personal_data)
        error = shorten(" ".join(result.blocks), 200) if result and result.blocks else row.get_outcome_display()
        store = {"store": stores[row.tenant_id].slug} if len(parts) > 1 else {}
        failures.append({"row": row.number, **store, "record": row.record_id, "status": row.status, "error": error})
    return failures
