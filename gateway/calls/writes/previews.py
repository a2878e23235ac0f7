"""A planned write and its changes, masked, for previews, approvals and undo."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from common.json import json_text
from gateway.calls.changes import ABSENT, LIST, FieldChange
from gateway.calls.plans import RequestPlan, masked_at
from gateway.calls.results.cutting import Cutter
from gateway.calls.writes.stored import ForStaff
from gateway.masking import Masker, holds_mask
from gateway.models import Outcome
from gateway.outcomes import Result
from tenants.models import Tenant

_NOTES_ROOM = 600  # characters


def shown_changes(changes: list[FieldChange], masker: Masker) -> list[dict[str, Any]]:
    rows = []
    for change in changes:
        values = {side: _masked(change, getattr(change, side), masker) for side in ("before", "after")}
        # A masked field is listed even where it stays the same, or a preview would confirm a guess at its value.
        if change.differs or holds_mask(values):
            rows.append({"field": ".".join(change.path), **values} | ({"derived": True} if change.derived else {}))
    return rows


def kept_for_staff(plan: RequestPlan, show: Callable[[Masker], Any]) -> ForStaff:
    """Returns what `show` gives, to be stored."""
    masker = plan.masker()
    return ForStaff(
        show(replace(masker, hides_personal_data=True)), None if masker.hides_personal_data else show(masker)
    )


def preview(plan: RequestPlan, waits: bool) -> Result:
    notes: list[str] = []
    request = plan.shown_request(plan.masker(), notes)
    answer: dict[str, Any] = {"preview": True, "request": request}
    if plan.changes is not None:
        answer |= {"changes": shown_changes(plan.changes, plan.masker())} | ({"creates": True} if plan.creates else {})
    cutter = Cutter()
    text = json_text(cutter.fit(answer, plan.tenant.result_characters - _NOTES_ROOM))
    if plan.tenant.writes == Tenant.Writes.DENY:
        fate = "This store allows no writes at present."
    elif waits:
        fate = "Without _preview, the call will wait for a person's approval."
    else:
        fate = "Call again without _preview to send it."
    notes = [f"Nothing was changed. {fate}", *plan.notes, *notes]
    if cutter.cuts:
        notes.append("The preview is cut to fit.")
    return Result([text, "\n".join(notes)[:_NOTES_ROOM]], Outcome.PREVIEW, request=request)


def _masked(change: FieldChange, value: Any, masker: Masker) -> Any:
    if value is ABSENT:
        return None
    return masked_at(() if change.path == LIST and isinstance(value, list) else change.path, value, masker)
