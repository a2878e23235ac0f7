"""A planned request and its changes, masked, for previews, approvals and the playground."""

from dataclasses import replace
from typing import Any

from gateway.calls.cutting import Cutter, as_json
from gateway.calls.masking import MASK
from gateway.calls.outcomes import Result
from gateway.calls.plans import Plan
from gateway.calls.results import View
from gateway.calls.updates import ABSENT, LIST, FieldChange, normal
from gateway.models import Outcome
from specs.outbound.link import build_request
from specs.wire.request import NO_BODY
from tenants.models import Tenant

_NOTES_ROOM = 600  # characters
_STAND_IN = "MASKED"  # for a credential, where brackets would be escaped


def shown_request(plan: Plan, notes: list[str]) -> dict[str, Any]:
    view, target = plan.view(), plan.offer.target
    request = build_request(target.address, plan.prepared, dict.fromkeys(target.schemes, _STAND_IN))
    shown: dict[str, Any] = {
        "method": request.method,
        "url": view.secrets.in_text(str(request.url)),
        "headers": {
            name: view.secrets.in_text(value).replace(_STAND_IN, MASK).replace(f"[{MASK}]", MASK)
            for name, value in request.headers.items()
            if name not in ("host", "user-agent", "accept-encoding", "content-length")
        },
    }
    if plan.body is not NO_BODY:
        shown["body"] = view.masked(normal(plan.body), notes)
    return shown


def shown_changes(changes: list[FieldChange], view: View) -> list[dict[str, Any]]:
    return [
        {"field": ".".join(c.path), "before": _masked(c.path, c.before, view), "after": _masked(c.path, c.after, view)}
        for c in changes
    ]


def shown_arguments(plan: Plan) -> dict[str, Any]:
    """For the approver, who must see what the agent wrote even where it is personal. Secrets stay masked."""
    return replace(plan.view(), personal_fields=()).masked(normal(plan.as_given()), [])


def preview(plan: Plan) -> Result:
    notes: list[str] = []
    request = shown_request(plan, notes)
    answer: dict[str, Any] = {"preview": True, "request": request}
    if plan.changes is not None:
        answer |= {"changes": shown_changes(plan.changes, plan.view())} | ({"creates": True} if plan.creates else {})
    cutter = Cutter()
    text = as_json(cutter.fit(answer, plan.tenant.result_characters - _NOTES_ROOM))
    if plan.tenant.writes == Tenant.Writes.DENY:
        fate = "This store allows no writes at present."
    elif plan.tenant.needs_approval(plan.operation.risk):
        fate = "Without _preview, the call will wait for a person's approval."
    else:
        fate = "Call again without _preview to send it."
    notes = [f"Nothing was changed. {fate}", *plan.notes, *notes, *["The preview is cut to fit."] * bool(cutter.cuts)]
    return Result([text, "\n".join(notes)[:_NOTES_ROOM]], Outcome.PREVIEW, request=request)


def _masked(path: tuple[str, ...], value: Any, view: View) -> Any:
    """Masks go by a field's path, so the value is put back in its place first."""
    if value is ABSENT:
        return None
    path = () if path == (LIST,) and isinstance(value, list) else path
    value = normal(value)
    for name in reversed(path):
        value = {name: value}
    value = view.masked(value, [])
    for _ in path:
        value = next(iter(value.values())) if isinstance(value, dict) else value
    return value
