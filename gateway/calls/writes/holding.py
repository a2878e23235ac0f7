"""Stores a write for a person to decide."""

import threading
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from common.json import dump_json
from common.notices import notify, superusers
from gateway.calls.plans import RequestPlan
from gateway.calls.writes.intents import Intent, fields_given, fields_set
from gateway.calls.writes.ordering import open_requests, replace_own, rivals_among
from gateway.calls.writes.previews import kept_for_staff, shown_changes
from gateway.calls.writes.repeats import Repeat
from gateway.calls.writes.stored import HeldWrite
from gateway.masking import Masker
from gateway.models import Approval, Outcome
from gateway.outcomes import Result, Stop
from gateway.snapshots.store import Caller
from tenants.models import Membership, Role

Status = Approval.Status
MOST_PENDING = 500  # for one store


def held_write(plan: RequestPlan, intent: Intent) -> HeldWrite:
    fields = fields_set(plan) if intent.sets else None
    return HeldWrite(
        arguments=dump_json(plan.as_given()).decode(),
        digest=plan.digest(with_credentials=True),
        creates=plan.creates,
        changes=plan.changes,
        shown=kept_for_staff(plan, partial(_shown, plan)),
        fields=fields,
        given=fields_given(plan, fields) if fields else [],
        deletes=plan.definition.verb == "DELETE",
        risky_fields=plan.risky_fields,
    )


def hold(caller: Caller, plan: RequestPlan, intent: Intent, write: HeldWrite, repeat: Repeat | None) -> Result:
    """Stores the request, unless the caller's same one waits already. Runs in a transaction, in its record's turn."""
    store, name = plan.tenant.id, plan.offer.tool.name
    fingerprint = salted_hmac("approval", f"{caller.identity} {name} {write.digest}", algorithm="sha256").hexdigest()
    approval = Approval(
        tenant_id=store,
        caller=caller.name,
        caller_identity=caller.identity,
        tool=name,
        risk=plan.risk,
        fingerprint=fingerprint,
        subject=intent.subject,
        repeats=repeat.uid if repeat else None,
        expires_at=timezone.now() + timedelta(hours=settings.APPROVAL_HOURS),
    )
    late = Approval.objects.filter(tenant_id=store, status=Status.PENDING, expires_at__lte=timezone.now())
    late.update(status=Status.EXPIRED)
    notes = [f"It waits because it changes {', '.join(plan.risky_fields)}."] if plan.risky_fields else []
    notes += [f"{repeat} Whoever decides is told so."] if repeat else []
    requests = open_requests(store)
    rivals = rivals_among(requests.filter(subject=intent.subject), write.fields or [])
    if same := requests.filter(fingerprint=fingerprint).first():
        is_latest = all(rival.approval.pk <= same.pk for rival in rivals) and not same.overtaken_by
        if same.status == Status.RUNNING or (is_latest and _has_same_changes(same, write)):
            return _answer(same, notes)
        # The record has changed since, or someone has asked for another value, so the older one would not win.
        requests.filter(pk=same.pk, status=Status.PENDING).update(status=Status.REPLACED, replaced_by=approval.uid)
    notes += replace_own(rivals, caller.identity, approval.uid, write.given)
    if corrects := list(requests.filter(pk__in=[rival.approval.pk for rival in rivals]).values_list("pk", flat=True)):
        notes.append("An older request that still waits sets the same fields. Whoever decides is told so.")
    if requests.count() >= MOST_PENDING:
        message = f"This write needs approval, and {MOST_PENDING} others wait already. Nothing was sent or stored."
        raise Stop(Outcome.REFUSED, message)
    approval.encrypted_request = msgspec.structs.replace(write, corrects=corrects).encrypted()
    approval.save()
    _notify_deciders(approval, plan.tenant.slug)
    return _answer(approval, notes)


def _has_same_changes(approval: Approval, write: HeldWrite) -> bool:
    earlier = HeldWrite.decrypted(approval.encrypted_request).changes
    return {each.path: each for each in earlier or []} == {each.path: each for each in write.changes or []}


def _answer(approval: Approval, notes: list[str]) -> Result:
    if approval.status == Status.RUNNING:
        message = f"Request {approval.uid} was approved and is being sent: do not repeat it. check_approval tells more."
    else:
        message = (
            f"Approval is pending, so nothing was sent yet. Request {approval.uid} waits for a person at "
            f"{settings.PUBLIC_URL}{approval.get_absolute_url()} until {approval.expires_at:%Y-%m-%dT%H:%MZ}. "
            "Once approved it runs by itself: do not repeat it. check_approval, with this id, tells the outcome."
        )
    return Result([" ".join([message, *notes])], Outcome.HELD, f"Request {approval.uid}")


def _shown(plan: RequestPlan, masker: Masker) -> dict[str, Any]:
    return {
        "arguments": plan.shown_arguments(masker),
        "request": plan.shown_request(masker, []),
        "changes": None if plan.changes is None else shown_changes(plan.changes, masker),
    }


def _notify_deciders(approval: Approval, slug: str) -> None:
    if settings.EMAIL_URL or settings.NOTICE_WEBHOOK:
        deciders = Membership.objects.filter(tenant_id=approval.tenant_id, role__gte=Role.OPERATOR).values("user")
        people = list(User.objects.filter(pk__in=deciders, is_active=True)) or superusers()
        notice = (
            "approval.pending",
            f"{slug}: a call to {approval.tool} waits for approval.",
            approval.get_absolute_url(),
        )
        transaction.on_commit(threading.Thread(target=notify, args=(*notice, people)).start)
