"""Stores a write for a person to decide, and tells its caller how it stands."""

import threading
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from gateway.calls.cutting import as_json
from gateway.calls.outcomes import Result, Stop, with_notes
from gateway.calls.plans import Plan
from gateway.calls.results import View
from gateway.calls.showing import as_staff_see, kept_for_staff, shown_arguments, shown_changes, shown_request
from gateway.models import Approval, Outcome
from gateway.serving.database import DatabaseThread
from gateway.serving.snapshots import Caller, Snapshot
from specs.errors import ArgumentError
from specs.notices import notify, superusers
from specs.wire.replies import dump_json, load_json
from tenants.encryption import decrypt, encrypt
from tenants.models import Membership, Role, Tenant
from tenants.roles import stores_of

Status = Approval.Status
MOST_PENDING = 500  # for one store
_ADVICE = {
    Status.PENDING: "Nothing has been sent. A person must decide first; ask again later.",
    Status.RUNNING: "It was approved and is being sent. Ask again in a moment.",
    Status.DONE: "It was approved and carried out. Do not repeat it.",
    Status.FAILED: "It was approved, but not carried out.",
    Status.UNKNOWN: "It was approved and sent, and the outcome is unknown. Check with a read before repeating it.",
    Status.REJECTED: "It was rejected, and nothing was sent.",
    Status.EXPIRED: "Nobody decided in time, and nothing was sent.",
}


async def hold(database: DatabaseThread, caller: Caller, plan: Plan, seal: str) -> Result:
    request = {
        "arguments": dump_json(plan.as_given()).decode(),
        "seal": seal,
        "creates": plan.creates,
        "changes": None if plan.changes is None else [change.stored() for change in plan.changes],
        "shown": kept_for_staff(plan, partial(_shown, plan)),
    }
    name = plan.offer.tool.name
    approval = Approval(
        tenant_id=plan.tenant.id,
        caller=caller.name,
        caller_identity=caller.identity,
        tool=name,
        risk=plan.operation.risk,
        fingerprint=salted_hmac("approval", f"{caller.identity} {name} {seal}", algorithm="sha256").hexdigest(),
        encrypted_request=encrypt(dump_json(request)),
        expires_at=timezone.now() + timedelta(hours=settings.APPROVAL_HOURS),
    )
    approval = await database.run(_store, approval)
    if approval.status == Status.RUNNING:
        message = f"Request {approval.uid} was approved and is being sent: do not repeat it. check_approval tells more."
        return Result([message], Outcome.HELD, f"Request {approval.uid}")
    message = (
        f"Approval is pending, so nothing was sent yet. Request {approval.uid} waits for a person at "
        f"{settings.PUBLIC_URL}{approval.get_absolute_url()} until {approval.expires_at:%Y-%m-%dT%H:%MZ}. "
        "Once approved it runs by itself: do not repeat it. check_approval, with this id, tells the outcome."
    )
    return Result([message], Outcome.HELD, f"Request {approval.uid}")


def report(tenant: Snapshot, caller: Caller, request_id: str) -> Result:
    """What `check_approval` answers. Runs in a database thread."""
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
    result = result_of(approval)
    return Result(with_notes(as_json(answer), result.blocks if result else []))


def status_of(approval: Approval) -> Approval.Status:
    """A request expires on time, and not when its row is next tidied."""
    is_late = approval.status == Status.PENDING and approval.expires_at <= timezone.now()
    return Status.EXPIRED if is_late else Status(approval.status)


def request_of(approval: Approval) -> dict[str, Any] | None:
    """What was stored when it was held, unmasked; None once that is no longer kept."""
    return load_json(decrypt(approval.encrypted_request)) if approval.encrypted_request else None


def shown_of(approval: Approval) -> dict[str, Any] | None:
    """Its `arguments`, `request`, `changes` and `creates`, masked for staff."""
    request = request_of(approval)
    return request and as_staff_see(request["shown"], approval.tenant) | {"creates": request["creates"]}


def result_of(approval: Approval) -> Result | None:
    """A reply that showed personal data is withheld if the store has begun to mask it."""
    if not approval.encrypted_result:
        return None
    kept = load_json(decrypt(approval.encrypted_result))
    return Result(as_staff_see(kept["blocks"], approval.tenant), Outcome(kept["outcome"]))


def operated_by(user: User) -> set[int]:
    """The ids of the stores whose requests the person may decide."""
    return set(stores_of(user, Role.OPERATOR).values_list("pk", flat=True))


def result_for_staff(approval: Approval, operated: set[int]) -> Result | None:
    """A viewer gets none, as a restricted tool's may hold a credential."""
    return result_of(approval) if approval.tenant_id in operated else None


def _shown(plan: Plan, view: View) -> dict[str, Any]:
    return {
        "arguments": shown_arguments(plan, view),
        "request": shown_request(plan, [], view),
        "changes": None if plan.changes is None else shown_changes(plan.changes, view),
    }


def _store(approval: Approval) -> Approval:
    with transaction.atomic():
        tenant = Tenant.objects.select_for_update(no_key=True).get(pk=approval.tenant_id)
        tenant.approvals.filter(status=Status.PENDING, expires_at__lte=timezone.now()).update(status=Status.EXPIRED)
        open_requests = tenant.approvals.filter(status__in=(Status.PENDING, Status.RUNNING))
        if same := open_requests.filter(fingerprint=approval.fingerprint).first():
            return same
        if open_requests.count() >= MOST_PENDING:
            message = f"This write needs approval, and {MOST_PENDING} others wait already. Nothing was sent or stored."
            raise Stop(Outcome.REFUSED, message)
        approval.save()
    if settings.EMAIL_URL or settings.NOTICE_WEBHOOK:
        deciders = Membership.objects.filter(tenant=tenant, role__gte=Role.OPERATOR).values("user")
        people = list(User.objects.filter(pk__in=deciders, is_active=True)) or superusers()
        text = f"{tenant.slug}: a call to {approval.tool} waits for approval."
        threading.Thread(target=notify, args=("approval.pending", text, approval.get_absolute_url(), people)).start()
    return approval
