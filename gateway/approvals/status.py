"""The status, contents and result of a held write, for its caller and for staff."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from common.errors import ArgumentError
from common.json import json_text
from gateway.calls.writes.ordering import open_requests, rivals_among
from gateway.calls.writes.stored import HeldWrite, KeptResult
from gateway.models import Approval, Call
from gateway.outcomes import Result, with_notes
from gateway.snapshots.store import Caller, Snapshot
from tenants.access.roles import stores_of
from tenants.models import Role

Status = Approval.Status
_ADVICE = {
    Status.PENDING: "Nothing has been sent. A person must decide first; ask again later.",
    Status.RUNNING: "It was approved and is being sent. Ask again in a moment.",
    Status.DONE: "It was approved and carried out. Do not repeat it.",
    Status.FAILED: "It was approved, but not carried out.",
    Status.UNKNOWN: "It was approved and sent, and the outcome is unknown. Check with a read before repeating it.",
    Status.REJECTED: "It was rejected, and nothing was sent.",
    Status.EXPIRED: "Nobody decided in time, and nothing was sent.",
    Status.REPLACED: "Your newer call for the same fields took its place, and this one was not sent.",
    Status.CANCELLED: "It was cancelled, as its caller's access ended, and nothing was sent.",
}


@dataclass(frozen=True)
class Warnings:
    """The other writes that an approver should know about."""

    repeats: Call | None  # the same write, lately done or with an unknown outcome
    older: list[Approval]  # that wait, and set the same fields or ask for the same action
    newer: list[Approval]


def report(tenant: Snapshot, caller: Caller, request_id: str) -> Result:
    """Returns `check_approval`'s answer. Runs in a database thread."""
    try:
        approval = Approval.objects.get(
            tenant_id=tenant.id, caller_identity=caller.identity, uid=UUID(request_id.strip())
        )
    except (ValueError, Approval.DoesNotExist):
        raise ArgumentError("id: you have no request with this id. Give the one from the call that was held") from None
    status = status_of(approval)
    answer: dict[str, Any] = {
        "id": str(approval.uid),
        "tool": approval.tool,
        "status": status.value,
        "note": _ADVICE[status],
    }
    if approval.reason:
        answer["reason"] = approval.reason
    if newer := replacement_of(approval):
        answer["replaced_by"] = str(newer.uid)
    result = result_of(approval)
    return Result(with_notes(json_text(answer), result.blocks if result else []))


def status_of(approval: Approval) -> Approval.Status:
    """Returns a request's status. It expires on time, and not when its row is next tidied."""
    is_late = approval.status == Status.PENDING and approval.expires_at <= timezone.now()
    return Status.EXPIRED if is_late else Status(approval.status)


def write_of(approval: Approval) -> HeldWrite | None:
    """Returns a request's stored write, unmasked, or None once it is no longer kept."""
    return HeldWrite.decrypted(approval.encrypted_request) if approval.encrypted_request else None


def shown_of(approval: Approval) -> dict[str, Any] | None:
    """Returns a request's `arguments`, `request`, `changes`, `creates` and `risky_fields`, masked for staff."""
    if (write := write_of(approval)) is None:
        return None
    return {**write.shown.seen_in(approval.tenant), "creates": write.creates, "risky_fields": write.risky_fields}


def replacement_of(approval: Approval) -> Approval | None:
    """Returns the request that took this one's place. A call that needed no approval may have done so instead."""
    return approval.tenant.approvals.filter(uid=approval.replaced_by).first() if approval.replaced_by else None


def warnings_of(approval: Approval) -> Warnings:
    repeats = approval.tenant.calls.filter(uid=approval.repeats).first() if approval.repeats else None
    others: list[Approval] = []
    if approval.subject and status_of(approval) == Status.PENDING and (write := write_of(approval)):
        alike = open_requests(approval.tenant_id).filter(subject=approval.subject).exclude(pk=approval.pk)
        if write.fields is None:
            others = list(alike.filter(tool=approval.tool))
        else:
            others = [rival.approval for rival in rivals_among(alike, write.fields)]
    older = [other for other in others if other.pk < approval.pk]
    return Warnings(repeats, older, [other for other in others if other.pk > approval.pk])


def result_of(approval: Approval) -> Result | None:
    """Returns an approved write's result, withholding personal data if the store has since begun to mask it."""
    if not approval.encrypted_result:
        return None
    kept = KeptResult.decrypted(approval.encrypted_result)
    return Result(kept.blocks.seen_in(approval.tenant), kept.outcome)


def approvals_of(user: User) -> QuerySet[Approval]:
    """Returns the held writes of a person's stores."""
    return Approval.objects.filter(tenant__in=stores_of(user)).select_related("tenant")


def operated_by(user: User) -> set[int]:
    """Returns the ids of the stores whose requests the person may decide."""
    return set(stores_of(user, Role.OPERATOR).values_list("pk", flat=True))


def result_for_staff(approval: Approval, operated: set[int]) -> Result | None:
    """Returns an approved write's result, but not to a viewer: a restricted tool's reply may hold a credential."""
    return result_of(approval) if approval.tenant_id in operated else None
