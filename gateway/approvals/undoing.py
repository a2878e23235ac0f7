"""Takes back merged updates, as a change set that sends their fields' earlier values through the same tools."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from uuid import uuid5

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.audit import record
from common.encryption import decrypt
from common.errors import ConfigError
from gateway.approvals.deciding import attend, start
from gateway.approvals.storing import CHUNK, add_rows, open_set
from gateway.calls.writes.describing import review_columns
from gateway.calls.writes.holding import expiry, fingerprint_of
from gateway.calls.writes.stored import BeforeImage, ForStaff, HeldWrite, Shown, ShownChange
from gateway.models import Approval, Call, Change, Outcome
from gateway.models.approvals import HALTED, OPEN
from gateway.runtime.scope import person
from specs.catalog.tools import definitions
from specs.compiler.definition import Definition, highest_risk
from tenants.access.roles import may_decide, require_role
from tenants.models import Role, Tenant

Status = Approval.Status


def why_not_undoable(call: Call) -> str:
    """Returns why a call cannot be undone, or the empty string if that can be tried."""
    if call.undone_at:
        return _("It has been undone already.")
    if call.outcome != Outcome.OK or call.risk in ("", "read"):
        return _("It is not a write that succeeded.")
    if call.at < timezone.now() - timedelta(days=settings.UNDO_DAYS):
        return _("Its earlier values are no longer kept.")
    if not call.encrypted_changes:
        return _("No earlier values were kept: it changed nothing, created a record, or its tool cannot be undone.")
    return ""


def undoable_calls(approval: Approval) -> QuerySet[Call]:
    """Returns the calls of a set that an undo would try to take back. One that is still running has none."""
    since = timezone.now() - timedelta(days=settings.UNDO_DAYS)
    done = approval.rows.filter(status=Change.Status.DONE).values("call_uid")
    calls = Call.objects.filter(uid__in=done, outcome=Outcome.OK, undone_at=None, at__gte=since)
    is_idle = approval.status != Status.RUNNING and approval.runner is None
    return calls.exclude(encrypted_changes="") if is_idle else calls.none()


def undo_set(approval: Approval, *, actor: User) -> Approval:
    """Undoes a set's rows, and returns the set that does so. Never call it in a transaction."""
    if not may_decide(actor, approval.tenant):
        raise PermissionDenied
    if running := approval.undos.filter(status__in=OPEN).first():
        return running
    if not (calls := list(undoable_calls(approval).order_by("-at", "-pk").values_list("pk", flat=True))):
        raise ConfigError(_("This request has nothing to undo. If it is still running, stop it first."))
    # What was never sent must not follow the undo.
    idle = Approval.objects.filter(pk=approval.pk, status__in=(Status.PENDING, *HALTED))
    idle.update(status=approval.ending(Status.CANCELLED))
    return _undo(approval.tenant, calls, actor, approval)


def undo_calls(calls: Iterable[Call], *, actor: User) -> list[Approval]:
    """Undoes those of the calls that can be, and returns one set for each store. Never call it in a transaction."""
    by_store = defaultdict(list)
    for call in sorted(calls, key=lambda call: (call.at, call.pk), reverse=True):
        require_role(actor, call.tenant, Role.OPERATOR)
        call.refresh_from_db()
        if not why_not_undoable(call):
            by_store[call.tenant].append(call.pk)
    return [_undo(tenant, own, actor, None) for tenant, own in by_store.items()]


def shown_undo(call: Call) -> ForStaff[Shown]:
    """Returns what undoing a call would do: its changes, the other way round."""
    summary = Shown.decrypted(call.encrypted_summary) if call.encrypted_summary else Shown()
    both = BeforeImage.decrypted(call.encrypted_changes).shown

    def reversed_(shown: Shown) -> Shown:
        changes = [ShownChange(each.field, each.after, each.before, each.derived) for each in shown.changes or []]
        return msgspec.structs.replace(
            shown, changes=changes, record_id=summary.record_id, record_name=summary.record_name
        )

    return ForStaff(reversed_(both.masked), both.unmasked and reversed_(both.unmasked))


def _undo(tenant: Tenant, calls: list[int], actor: User, undoes: Approval | None) -> Approval:
    """Stores and starts the undo of these calls. They come newest first, so each finds its record as it left it."""
    caller, known = person(actor), definitions()
    approval = Approval(
        tenant=tenant,
        caller=caller.name,
        caller_identity=caller.identity,
        title=undoes.title if undoes else "",
        risk="write",
        size=len(calls),
        fingerprint=fingerprint_of(caller, f"undo {calls}"),
        is_undo=True,
        shared_id=uuid5(undoes.shared_id, "undo") if undoes and undoes.shared_id else None,
        undoes=undoes,
        must_wait=_needs_second_person(tenant, calls),
        expires_at=expiry(),
    )
    try:
        with transaction.atomic():
            open_set(approval)
    except IntegrityError:  # a second click
        return tenant.approvals.filter(fingerprint=approval.fingerprint)[0]
    tools, risks = set[str](), set[str]()
    for first in range(0, len(calls), CHUNK):
        found = Call.objects.in_bulk(calls[first : first + CHUNK])
        rows = [_row(found[pk], number, known) for number, pk in enumerate(calls[first : first + CHUNK], first + 1)]
        tools, risks = tools | {row.tool for row in rows}, risks | {row.risk for row in rows}
        with transaction.atomic():
            add_rows(approval, rows)
    with transaction.atomic(durable=True):
        facts = {"tool": tools.pop() if len(tools) == 1 else "", "risk": highest_risk(risks)}
        decision = {"status": Status.RUNNING, "decided_by": caller.name, "decided_at": timezone.now()}
        values = {"status": Status.PENDING} if approval.must_wait else decision
        Approval.objects.filter(pk=approval.pk).update(runner=None, leased_until=None, **facts, **values)
        approval.refresh_from_db()
        record(
            actor,
            "approval.undone",
            approval.tool or approval.title,
            tenant=tenant.slug,
            request=str(approval.uid),
            rows=len(calls),
        )
        is_attended = len(calls) == 1 and not approval.must_wait and not approval.shared_id
        runner = attend(approval) if is_attended else None
    start(approval, runner)
    return approval


def _needs_second_person(tenant: Tenant, calls: list[int]) -> bool:
    """Tells whether an undo must wait. Undoing an undo would let one person send again what another took back."""
    undos = Call.objects.filter(tenant=tenant, tenant__second_person=True, undoes__isnull=False)
    return any(undos.filter(pk__in=calls[first : first + CHUNK]).exists() for first in range(0, len(calls), CHUNK))


def _row(call: Call, number: int, known: dict[str, Definition]) -> Change:
    image, shown = BeforeImage.decrypted(call.encrypted_changes), shown_undo(call)
    arguments = decrypt(call.encrypted_arguments).decode()
    write = HeldWrite(arguments=arguments, digest=image.digest, changes=image.changes, shown=shown)
    return Change(
        number=number,
        tool=call.tool,
        risk=call.risk,
        subject=call.subject or "",
        undoes=call.uid,
        encrypted_request=write.encrypted(),
        **review_columns(known.get(call.tool), shown.masked, []),
    )
