"""Approves and rejects held writes. An approved one runs at most once."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from common.audit import Actor, record
from common.errors import ConfigError
from common.json import load_arguments
from common.logs import new_id
from gateway.approvals.cancelling import cancel_orphans
from gateway.approvals.status import status_of, write_of
from gateway.calls.clearance import Clearance
from gateway.calls.pipeline import CallRequest
from gateway.calls.writes.stored import ForStaff, KeptResult
from gateway.models import Approval, Call, Outcome
from gateway.outcomes import Result
from gateway.runtime.scope import StoreScope, person, store_scope
from gateway.snapshots.store import Caller, Snapshot
from tenants.access.roles import has_role, require_role
from tenants.models import Role

Status = Approval.Status
# These leave a request waiting, to be approved again.
_NOT_SENT_YET = (Outcome.OVER_QUOTA, Outcome.PACED, Outcome.UNREACHABLE, Outcome.REJECTED)
_GRACE = timedelta(seconds=30)  # past a call's deadline, before its process is taken for dead


def approve(approval: Approval, *, actor: Actor, reason: str = "") -> Result:
    """Checks a held write again and sends it. Never call it in a transaction: its new status must commit first."""
    _decide(approval, Status.RUNNING, actor, reason)
    with store_scope(approval.tenant) as scope:
        tenant = scope.snapshot()
        result = _send(approval, scope, tenant)
    unmasked = tenant is not None and tenant.shows_personal_data
    row = Approval.objects.filter(pk=approval.pk)
    if result.may_pass or result.outcome in _NOT_SENT_YET:
        waiting = {"decided_by": "", "decided_at": None, "reason": "", "call_uid": None}
        status = Case(When(replaced_by=None, then=Value(Status.PENDING)), default=Value(Status.REPLACED))
        row.filter(status=Status.RUNNING).update(status=status, repeats=result.repeats or approval.repeats, **waiting)
        cancel_orphans(pk=approval.pk)
    else:
        blocks = ForStaff([], result.blocks) if unmasked else ForStaff(result.blocks)
        kept = KeptResult(outcome=result.outcome, blocks=blocks).encrypted()
        row.update(status=_status_after(result.outcome), encrypted_result=kept)
    approval.refresh_from_db()
    return result


def _send(approval: Approval, scope: StoreScope, tenant: Snapshot | None) -> Result:
    write = write_of(approval)
    assert write and approval.call_uid
    if tenant is None or not tenant.active:
        return Result(["Nothing was sent: the store is not active."], Outcome.REFUSED)
    if (caller := _person_who_asked(approval) or tenant.live_caller(approval.caller_identity)) is None:
        return Result(["Nothing was sent: whoever asked has lost their access since."], Outcome.REFUSED)
    sent = approval.tenant.approvals.filter(pk__in=write.corrects, status__in=(Status.DONE, Status.UNKNOWN))
    corrects = [
        change for older in map(write_of, sent.order_by("decided_at")) if older for change in older.fields or []
    ]
    clearance = Clearance(approval.call_uid, write.digest, write.changes, write.creates, corrects, approval.pk)
    call = CallRequest(
        tenant.seen_by(caller), caller, approval.tool, load_arguments(write.arguments), clearance=clearance
    )
    return refusal_as_read(tenant, approval.tool) or scope.call(call)


def refusal_as_read(tenant: Snapshot | None, tool: str) -> Result | None:
    """Returns a refusal if a write's tool has since been marked as a read, or else None.

    As a read it would be neither merged nor checked, and would be retried.
    """
    if tenant and (offer := tenant.offer(tool)) and offer.tool.definition.risk == "read":
        return Result(["Nothing was sent: the tool has been marked as a read since."], Outcome.REFUSED)
    return None


def reject(approval: Approval, *, actor: Actor, reason: str = "") -> None:
    _decide(approval, Status.REJECTED, actor, reason)


@transaction.atomic
def settle(call: Call, *, happened: bool, actor: Actor) -> None:
    """Records what a person found out about a write whose outcome was unknown."""
    require_role(actor, call.tenant, Role.OPERATOR)
    outcome = Outcome.OK if happened else Outcome.UPSTREAM_ERROR
    if not Call.objects.filter(pk=call.pk, outcome=Outcome.UNKNOWN).update(outcome=outcome, settled_by=str(actor)):
        raise ConfigError(_("This call's outcome is known already."))
    call.tenant.approvals.filter(call_uid=call.uid).update(status=_status_after(outcome))
    record(actor, "call.settled", call.tool, tenant=call.tenant.slug, call=str(call.uid), happened=happened)


def expire_and_recover() -> None:
    """Expires the requests that nobody decided, and marks writes whose process died as unknown."""
    now = timezone.now()
    Approval.objects.filter(status=Status.PENDING, expires_at__lte=now).update(status=Status.EXPIRED)
    long_ago = now - timedelta(seconds=settings.RETRY_POLICY.deadline) - _GRACE
    stuck = Call.objects.exclude(outcome=Outcome.OK).filter(outcome=Outcome.SENDING, at__lt=long_ago)
    stuck.update(outcome=Outcome.UNKNOWN, detail="The gateway stopped while the write was being sent.")
    for approval in Approval.objects.filter(status=Status.RUNNING, decided_at__lt=long_ago):
        # A write's row is committed before it leaves, so with no row nothing left.
        outcome = Call.objects.filter(uid=approval.call_uid or new_id()).values_list("outcome", flat=True).first()
        if outcome != Outcome.SENDING:
            Approval.objects.filter(pk=approval.pk, status=Status.RUNNING).update(status=_status_after(outcome))


def _decide(approval: Approval, status: str, actor: Actor, reason: str) -> None:
    require_role(actor, approval.tenant, Role.OPERATOR)
    values = {
        "status": status,
        "decided_by": str(actor),
        "decided_at": timezone.now(),
        "reason": reason.replace("\0", "").strip()[:500],
    }
    with transaction.atomic(durable=status == Status.RUNNING):
        # One statement, so that of two people deciding at once exactly one succeeds.
        waiting = Approval.objects.filter(pk=approval.pk, status=Status.PENDING, expires_at__gt=timezone.now())
        claimed = waiting.update(**values, call_uid=new_id() if status == Status.RUNNING else None)
        approval.refresh_from_db()
        if not claimed:
            raise ConfigError(_("This request no longer waits: %(status)s.") % {"status": status_of(approval).label})
        action = "approval.approved" if status == Status.RUNNING else "approval.rejected"
        record(
            actor, action, approval.tool, tenant=approval.tenant.slug, request=str(approval.uid), reason=approval.reason
        )


def _person_who_asked(approval: Approval) -> Caller | None:
    kind, _colon, pk = approval.caller_identity.partition(":")
    user = User.objects.filter(pk=pk).first() if kind == "user" else None
    return person(user) if user and has_role(user, approval.tenant, Role.OPERATOR) else None


def _status_after(outcome: str | None) -> str:
    if outcome == Outcome.OK:
        return Status.DONE
    return Status.UNKNOWN if outcome == Outcome.UNKNOWN else Status.FAILED
