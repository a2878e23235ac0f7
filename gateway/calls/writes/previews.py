"""`_preview`, and a write's changes as it shows them."""

from typing import Any

import msgspec

from common.json import json_text
from gateway.calls.changes import ABSENT, LIST, FieldChange, normal
from gateway.calls.http.plan import HttpPlan
from gateway.calls.plans import RequestPlan, masked_at
from gateway.calls.results.cutting import Cutter
from gateway.calls.writes.stored import ShownChange
from gateway.masking import Masker, holds_mask
from gateway.models import Outcome
from gateway.outcomes import Result
from specs.compiler.expressions import evaluate
from tenants.tools.rules import Decision

_NOTES_ROOM = 600  # characters
_FATES = {
    "allow": "Call again without _preview to send it.",
    "approve": "Without _preview, the call will wait for a person's approval.",
    "deny": "This store allows no such write at present.",
}


def plain_changes(plan: RequestPlan, changes: list[FieldChange]) -> list[ShownChange]:
    """Returns a merged update's changes, unmasked, with the values that the upstream will work out."""
    merge = plan.offer.tool.operation.usable_merge
    formulas, body = merge.works_out if merge else {}, plan.body if isinstance(plan, HttpPlan) else None
    rows = []
    for change in changes:
        before, after = (None if side is ABSENT else side for side in (change.before, change.after))
        if change.derived and isinstance(body, dict) and change.path[0] in formulas:
            after = evaluate(formulas[change.path[0]], body)
        rows.append(ShownChange(".".join(change.path), before, after, change.derived))
    return rows


def shown_changes(plan: RequestPlan, masker: Masker, changes: list[FieldChange]) -> list[ShownChange]:
    rows = []
    for change, plain in zip(changes, plain_changes(plan, changes), strict=True):
        path = () if change.path == LIST and isinstance(plain.after, list) else change.path
        values = {side: masked_at(path, getattr(plain, side), masker) for side in ("before", "after")}
        # A masked field is listed even where it stays the same, or a preview would confirm a guess at its value.
        if change.differs or holds_mask(values):
            rows.append(msgspec.structs.replace(plain, **values))
    return rows


def preview(plan: RequestPlan, then: Decision) -> Result:
    notes: list[str] = []
    request = plan.shown_request(plan.masker(), notes)
    answer: dict[str, Any] = {"preview": True, "request": request}
    if plan.changes is not None:
        answer |= {"changes": shown_changes(plan, plan.masker(), plan.changes)} | (
            {"creates": True} if plan.creates else {}
        )
    cutter = Cutter()
    text = json_text(cutter.fit(normal(answer), plan.tenant.result_characters - _NOTES_ROOM))
    fate = _FATES[then]
    notes = [f"Nothing was changed. {fate}", *plan.notes, *notes]
    if cutter.cuts:
        notes.append("The preview is cut to fit.")
    return Result([text, "\n".join(notes)[:_NOTES_ROOM]], Outcome.PREVIEW, request=request)
