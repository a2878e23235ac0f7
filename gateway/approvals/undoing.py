"""Takes back a merged update, by sending its fields' earlier values through the same tool."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from gateway.calls.merging import Clearance
from gateway.calls.outcomes import Result
from gateway.calls.updates import FieldChange
from gateway.logs import new_id
from gateway.models import Call, Outcome
from gateway.serving.bridge import call_as
from specs.audit import record
from specs.compiler.values import from_json
from specs.wire.replies import load_json
from tenants.encryption import decrypt
from tenants.models import Role
from tenants.roles import require_role


def why_not_undoable(call: Call) -> str:
    """The empty string if it can be tried."""
    if call.undone_at:
        return _("It has been undone already.")
    if call.outcome != Outcome.OK or call.risk in ("", "read"):
        return _("It is not a write that succeeded.")
    if call.at < timezone.now() - timedelta(days=settings.UNDO_DAYS):
        return _("Its earlier values are no longer kept.")
    if not call.encrypted_changes:
        return _("Only a merged update that changed an existing record can be undone.")
    return ""


def changes_of(call: Call) -> list[dict[str, Any]]:
    """Each field with its `before` and `after`, masked. An undo restores `before`."""
    return load_json(decrypt(call.encrypted_changes))["shown"] if call.encrypted_changes else []


def undo_all(calls: Iterable[Call], *, actor: User) -> Iterator[tuple[Call, Result]]:
    """Newest first, so that each finds its record as it left it. One that is refused does not stop the others."""
    ordered = sorted(calls, key=lambda call: (call.at, call.pk), reverse=True)
    for tenant in {call.tenant for call in ordered}:
        require_role(actor, tenant, Role.OPERATOR)
    return ((call, _undo(call, actor)) for call in ordered)


def _undo(call: Call, actor: User) -> Result:
    row = Call.objects.filter(pk=call.pk)
    with transaction.atomic(durable=True):
        if (reason := why_not_undoable(call)) or not row.filter(undone_at=None).update(undone_at=timezone.now()):
            return Result([reason or _("It has been undone already.")], Outcome.REFUSED)
    image = load_json(decrypt(call.encrypted_changes))
    made = [FieldChange.from_stored(each) for each in image["changes"]]
    backwards = [FieldChange(change.path, change.after, change.before) for change in made]
    clearance = Clearance(new_id(), image["seal"], backwards, restores=True)
    result = call_as(actor, call.tenant, call.tool, from_json(decrypt(call.encrypted_arguments)), clearance)
    if result.outcome == Outcome.OK:
        record(actor, "call.undone", call.tool, tenant=call.tenant.slug, call=str(call.uid))
    else:
        row.update(undone_at=None)  # trying again is safe: an undo that did land no longer finds its values
    return result
