"""A planned request and its changes, masked, for previews, approvals and the playground."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gateway.calls.changes import ABSENT, LIST, FieldChange, Path, normal
from gateway.calls.plans import Plan
from gateway.calls.results.answers import Audience
from gateway.calls.results.cutting import Cutter, as_json
from gateway.calls.writes.stored import ForStaff
from gateway.masking import MASK, holds_mask
from gateway.models import Outcome
from gateway.outcomes import Result
from specs.outbound.upstream import build_request
from specs.wire.request import NO_BODY, prepare
from tenants.models import Tenant

_NOTES_ROOM = 600  # characters
_STAND_IN = "MASKED"  # for a credential, where brackets would be escaped


def shown_request(plan: Plan, notes: list[str], audience: Audience | None = None) -> dict[str, Any]:
    audience, target, prepared = audience or plan.audience(), plan.offer.target, plan.prepared
    given = shown_arguments(plan, audience)
    parameters = {p.argument: given.get(p.argument) for p in plan.operation.parameters}
    if hidden := {name: _STAND_IN for name, value in parameters.items() if holds_mask({name: value})}:
        prepared = prepare(plan.operation, plan.arguments | hidden, plan.offer.api.upstream.access.variables, plan.body)
    request = build_request(target.address, prepared, dict.fromkeys(target.schemes, _STAND_IN))
    shown: dict[str, Any] = {
        "method": request.method,
        "url": audience.masker.text(str(request.url), notes),
        "headers": {
            name: audience.masker.text(value, notes).replace(_STAND_IN, MASK).replace(f"[{MASK}]", MASK)
            for name, value in request.headers.items()
            if name not in ("host", "user-agent", "accept-encoding", "content-length")
        },
    }
    if plan.body is not NO_BODY:
        shown["body"] = audience.masker.value(normal(plan.body), notes)
    return shown


def shown_changes(changes: list[FieldChange], audience: Audience) -> list[dict[str, Any]]:
    rows = []
    for change in changes:
        values = {side: _masked(change.path, getattr(change, side), audience) for side in ("before", "after")}
        # A masked field is listed even where it stays the same, or a preview would confirm a guess at its value.
        if change.differs or holds_mask(values):
            rows.append({"field": ".".join(change.path), **values} | ({"derived": True} if change.derived else {}))
    return rows


def shown_arguments(plan: Plan, audience: Audience) -> dict[str, Any]:
    """Masks go by the names on the wire, which an argument's may differ from."""
    paths: dict[str, Path] = {parameter.argument: (parameter.name,) for parameter in plan.operation.parameters}
    if body := plan.operation.body:
        paths |= {argument: (name,) for argument, name in body.fields.items()} | {body.argument: ()}
    return {name: _masked(paths.get(name, (name,)), value, audience) for name, value in plan.as_given().items()}


def kept_for_staff(plan: Plan, show: Callable[[Audience], Any]) -> ForStaff:
    """Returns what `show` gives, to be stored."""
    audience = plan.audience()
    masked = show(replace(audience, masker=replace(audience.masker, hides_personal_data=True)))
    return ForStaff(masked, None if audience.masker.hides_personal_data else show(audience))


def preview(plan: Plan, waits: bool) -> Result:
    notes: list[str] = []
    request = shown_request(plan, notes)
    answer: dict[str, Any] = {"preview": True, "request": request}
    if plan.changes is not None:
        answer |= {"changes": shown_changes(plan.changes, plan.audience())} | (
            {"creates": True} if plan.creates else {}
        )
    cutter = Cutter()
    text = as_json(cutter.fit(answer, plan.tenant.result_characters - _NOTES_ROOM))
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


def _masked(path: Path, value: Any, audience: Audience) -> Any:
    """Masks go by a field's path, so the value is put back in its place first."""
    if value is ABSENT:
        return None
    path = () if path == LIST and isinstance(value, list) else path
    value = normal(value)
    for name in reversed(path):
        value = {name: value}
    value = audience.masker.value(value, [])
    for _ in path:
        value = next(iter(value.values())) if isinstance(value, dict) else value
    return value
