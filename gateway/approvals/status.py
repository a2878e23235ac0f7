"""How a change set and its rows stand, for staff."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.contrib.auth.models import User
from django.db.models import Count, Q, QuerySet

from common.encryption import decrypt
from common.errors import ArgumentError
from common.json import load_arguments
from gateway.calls.planning import make_plan
from gateway.calls.plans import RequestPlan
from gateway.calls.writes.describing import describe
from gateway.calls.writes.ordering import open_rows, rivals_among
from gateway.calls.writes.stored import BeforeImage, HeldWrite, KeptResult, Shown
from gateway.models import Approval, Call, Change
from gateway.models.approvals import OPEN, UNSENT
from gateway.outcomes import Result, Stop
from gateway.runtime.scope import snapshot_of
from tenants.access.roles import stores_of
from tenants.models import Role, Tenant


@dataclass(frozen=True)
class Warnings:
    """What an approver should know of other writes."""

    repeats: Call | None  # the same write, lately done or with an unknown outcome
    older: list[Change]  # that may still be sent, and set the same fields or ask for the same action
    newer: list[Change]


def approvals_of(user: User) -> QuerySet[Approval]:
    """Returns the change sets of the stores in which a person has any role."""
    return Approval.objects.filter(tenant__in=stores_of(user, Role.APPROVER)).select_related("tenant")


def with_id(uid: UUID) -> Q:
    """Returns a filter for a set, or for the parts of a set across stores."""
    return Q(uid=uid) | Q(shared_id=uid)


def operated_by(user: User) -> set[int]:
    """Returns the ids of the stores whose replies a person may read, as a restricted tool's may hold a credential."""
    return set(stores_of(user, Role.OPERATOR).values_list("pk", flat=True))


def write_of(row: Change) -> HeldWrite | None:
    """Returns a row's write, unmasked, or None once that is no longer kept."""
    return HeldWrite.decrypted(row.encrypted_request) if row.encrypted_request else None


def shown_of(row: Change, tenant: Tenant) -> Shown | None:
    """Returns a row's write as staff see it, or None once that is no longer kept."""
    if (write := write_of(row)) is None:
        return None
    return msgspec.structs.replace(write.shown.seen_in(tenant), creates=write.creates)


def summary_of(call: Call) -> Shown | None:
    """Returns what a sent write did, with personal data masked. A write from before summaries has only its changes."""
    if call.encrypted_summary:
        return Shown.decrypted(call.encrypted_summary)
    return BeforeImage.decrypted(call.encrypted_changes).shown.masked if call.encrypted_changes else None


def shown_call(call: Call) -> Shown | None:
    """Returns a sent write as its store's staff see it: with the changes that it really made, while those are kept."""
    shown = Shown.decrypted(call.encrypted_summary) if call.encrypted_summary else None
    if shown is None and (row := Change.objects.filter(call_uid=call.uid).first()):  # from before summaries
        shown = shown_of(row, call.tenant)
    if not call.encrypted_changes:
        return shown or _from_arguments(call)
    made = BeforeImage.decrypted(call.encrypted_changes).shown.seen_in(call.tenant)
    return msgspec.structs.replace(shown, changes=made.changes) if shown else made


def _from_arguments(call: Call) -> Shown | None:
    """Returns an action from before summaries, if its tool is still offered to say how its arguments are masked."""
    tenant = snapshot_of(call.tenant) if call.encrypted_arguments else None
    offer = tenant.offer(call.tool) if tenant else None
    # A merged update is also masked as its read is, which only sending it finds out.
    if tenant is None or offer is None or offer.tool.definition.merged_arguments is not None:
        return None
    try:
        plan = make_plan(tenant, offer, load_arguments(decrypt(call.encrypted_arguments)))
    except (ArgumentError, Stop):
        return None
    return describe(plan, plan.masker()) if isinstance(plan, RequestPlan) else None


def contested(approval: Approval, rows: Sequence[Change]) -> set[str]:
    """Returns the subjects of these rows that more than one unsent row has, for which `warnings_of` may find some."""
    subjects = {row.subject for row in rows if row.subject and approval.current_status in OPEN}
    alike = Change.objects.filter(subject__in=subjects, status__in=(*UNSENT, Change.Status.SENDING)).order_by()
    return set(alike.values("subject").annotate(rows=Count("*")).filter(rows__gt=1).values_list("subject", flat=True))


def replacement_of(row: Change) -> Approval | None:
    """Returns the request that took a row's place. A call that needed no approval may have done so instead."""
    return Approval.objects.filter(tenant=row.tenant_id, uid=row.replaced_by).first() if row.replaced_by else None


def warnings_of(row: Change) -> Warnings:
    repeats = Call.objects.filter(tenant=row.tenant_id, uid=row.repeats).first() if row.repeats else None
    others: list[Change] = []
    if row.subject and row.status in UNSENT and row.approval.current_status in OPEN and (write := write_of(row)):
        alike = [other for other in open_rows(row.tenant_id, [row.subject]) if other.pk != row.pk]
        if write.fields is None:
            others = [other for other in alike if other.tool == row.tool]
        else:
            others = [rival.row for rival in rivals_among(alike, write.fields)]
    return Warnings(
        repeats, [each for each in others if each.pk < row.pk], [each for each in others if each.pk > row.pk]
    )


def result_of(row: Change, shows_personal_data: bool) -> Result | None:
    """Returns what a row's last try answered. A reply that showed personal data is withheld once its store masks it."""
    if not row.encrypted_result:
        return None
    kept = KeptResult.decrypted(row.encrypted_result)
    blocks = kept.blocks.unmasked if shows_personal_data and kept.blocks.unmasked is not None else kept.blocks.masked
    return Result(blocks, kept.outcome)
