"""Undoes a merged update, by sending its fields' earlier values through the same tool."""

from collections.abc import Iterable
from contextlib import ExitStack
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.audit import record
from common.encryption import decrypt
from common.errors import ArgumentError
from common.json import load_arguments
from common.logs import new_id
from gateway.approvals.deciding import refusal_as_read
from gateway.calls.clearance import Clearance
from gateway.calls.http.plan import HttpPlan
from gateway.calls.merge.reading import read_of
from gateway.calls.planning import make_plan
from gateway.calls.writes.stored import BeforeImage
from gateway.models import Call, Outcome
from gateway.outcomes import Result
from gateway.runtime.scope import StoreScope, snapshot_of, store_scope
from tenants.access.roles import require_role
from tenants.models import Role


def why_not_undoable(call: Call) -> str:
    """Returns the reason why a call cannot be undone, or the empty string if an undo can be tried."""
    if call.undone_at:
        return _("It has been undone already.")
    if call.outcome != Outcome.OK or call.risk in ("", "read"):
        return _("It is not a write that succeeded.")
    if _is_too_old(call):
        return _("Its earlier values are no longer kept.")
    if not call.encrypted_changes:
        return _("No earlier values were kept: it changed nothing, created a record, or its tool cannot be undone.")
    return ""


def changes_of(call: Call) -> list[dict[str, Any]]:
    """Returns each field that a call changed, with its masked `before` and `after`. An undo restores `before`."""
    changes: list[dict[str, Any]] = _shown(call).get("changes", [])
    return changes


def target_of(call: Call) -> str:
    """Returns the URL of the record that a call changed, for as long as its changes are kept."""
    return str(_shown(call).get("url", ""))


def arguments_of(call: Call) -> dict[str, Any] | None:
    """Returns a write's masked arguments, or None if the store no longer offers the tool that masks them."""
    tenant = snapshot_of(call.tenant) if call.encrypted_arguments else None
    if tenant is None or (offer := tenant.offer(call.tool)) is None:
        return None
    try:
        plan = make_plan(tenant, offer, load_arguments(decrypt(call.encrypted_arguments)))
    except ArgumentError:
        return None
    if isinstance(plan, HttpPlan) and plan.operation.usable_merge and (read := read_of(offer)):
        reads = [read, *offer.api.catalog.specialisations(read, plan.prepared.path)]
        plan.also_masked_as += [each.definition for each in reads]
    return plan.shown_arguments(plan.masker())


def newest_first(calls: Iterable[Call]) -> list[Call]:
    """Returns the calls newest first, so that each undo finds the record as its call left it."""
    return sorted(calls, key=lambda call: (call.at, call.pk), reverse=True)


def undo_all(calls: Iterable[Call], *, actor: User) -> list[tuple[Call, Result]]:
    """Undoes the calls, newest first, going on past any that is refused. Never call it in a transaction."""
    ordered = newest_first(calls)
    stores = {call.tenant for call in ordered}
    for tenant in stores:
        require_role(actor, tenant, Role.OPERATOR)
    with ExitStack() as stack:
        scopes = {tenant: stack.enter_context(store_scope(tenant)) for tenant in stores}
        return [(call, _undo(call, actor, scopes[call.tenant])) for call in ordered]


def _shown(call: Call) -> dict[str, Any]:
    if not call.encrypted_changes or _is_too_old(call):
        return {}
    return dict(BeforeImage.decrypted(call.encrypted_changes).shown.seen_in(call.tenant))


def _is_too_old(call: Call) -> bool:
    return call.at < timezone.now() - timedelta(days=settings.UNDO_DAYS)


def _undo(call: Call, actor: User, scope: StoreScope) -> Result:
    """Undoes one call.

    It takes no lock, which a crash would leave held. A second undo fails, as it does not find the values it expects.
    """
    call.refresh_from_db()
    if reason := why_not_undoable(call):
        return Result([reason], Outcome.REFUSED)
    if refusal := refusal_as_read(scope.snapshot(), call.tool):
        return refusal
    image = BeforeImage.decrypted(call.encrypted_changes)
    clearance = Clearance(new_id(), image.digest, image.changes, restores=True)
    result = scope.call_as(actor, call.tool, load_arguments(decrypt(call.encrypted_arguments)), clearance)
    if result.outcome == Outcome.OK:
        with transaction.atomic():
            call.undone_at = timezone.now()
            call.save(update_fields=["undone_at"])
            record(actor, "call.undone", call.tool, tenant=call.tenant.slug, call=str(call.uid))
    return result
