"""A merged update's first half: reads the stored record, and makes the whole body from it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from gateway.calls.outcomes import Stop
from gateway.calls.plans import Plan
from gateway.calls.results import shape
from gateway.calls.updates import (
    ABSENT,
    LIST,
    FieldChange,
    Path,
    Record,
    edits_of,
    merge,
    merge_entries,
    restoring_edits,
    same,
    value_at,
)
from gateway.models import Outcome
from gateway.serving.snapshots import Offer
from specs.compiler.operation import Operation, Schema
from specs.compiler.routes import PLACEHOLDER
from specs.errors import ArgumentError
from specs.outbound.access import Target
from specs.outbound.client import Reply
from specs.wire.arguments import Problem
from specs.wire.request import NO_BODY, Prepared, prepare

Send = Callable[[Offer, Prepared], Awaitable[Reply]]
_NOT_SENT = "Nothing was changed: the current record could not be read first."


@dataclass(frozen=True)
class Clearance:
    """A person's go-ahead for one write: an approval, or an undo."""

    uid: UUID  # for its row in the log
    seal: str
    changes: list[FieldChange] | None = None  # as they were shown; each field must still hold its `before`
    creates: bool = False
    restores: bool = False  # an undo: each field must still hold its `after`, and gets its `before` back


async def merge_update(plan: Plan, send: Send, clearance: Clearance | None) -> None:
    pair = plan.operation.pair
    assert pair
    stored = await _read(plan, send)
    if clearance:
        _check_unchanged(clearance, stored)
    plan.creates = stored is None
    if stored is None:
        try:
            plan.offer.tool.checker.check(plan.arguments)
        except ArgumentError as error:
            raise ArgumentError(f"There is no such record yet, and a new one needs more.\n{error}") from None
    if clearance and clearance.restores:
        edits = restoring_edits(clearance.changes or [], pair)
    else:
        edits = _edits(plan, stored or {})
        for path, value in edits if not pair.entry_key else ():
            _check_edit(plan, path, value)
    merged = merge(stored or {}, edits, pair)
    if clearance and not clearance.restores and _effect(merged.changes) != _effect(clearance.changes or []):
        raise Stop(Outcome.CHANGED, "Nothing was sent: it would no longer make the changes that were shown.")
    plan.changes, plan.notes = merged.changes, merged.notes
    plan.send_instead(merged.record.get(LIST, []) if pair.entry_key else merged.record)


def confirmed_changes(plan: Plan, reply: Reply) -> list[FieldChange]:
    """The changes with their new values as the upstream gives them back, which it may have trimmed or rounded."""
    answer = reply.read().value
    # Only a reply that is the whole record says so; `{"status": "ok"}` does not.
    is_record = (
        isinstance(answer, dict)
        and isinstance(plan.body, dict)
        and len(answer.keys() & plan.body.keys()) > max(1, len(plan.body) // 2)
    )
    changes = []
    for change in plan.changes or []:
        echoed = value_at(answer, change.path) if is_record else ABSENT
        unconfirmed = echoed is ABSENT or (same(echoed, change.before) and not change.derived)
        changes.append(change if unconfirmed else FieldChange(change.path, change.before, echoed))
    return changes


async def confirm_removal(plan: Plan, send: Send) -> None:
    """After an undo of a list: some upstreams add and change the entries that they are sent, and remove none."""
    try:
        stored = await _read(plan, send)
    except Stop:
        raise Stop(Outcome.UNKNOWN, "The earlier list was sent, but could not be read back to check it.") from None
    if stored and len(stored[LIST]) > len(plan.body):
        message = "The earlier list was sent, but the upstream kept what the call had added. Remove that by hand."
        raise Stop(Outcome.UPSTREAM_ERROR, message)


def _effect(changes: list[FieldChange]) -> dict[Path, Any]:
    return {change.path: change.after for change in changes}


def _edits(plan: Plan, stored: Record) -> list[tuple[Path, Any]]:
    pair, body = plan.operation.pair, plan.operation.body
    assert pair and body
    if pair.entry_key:
        given = plan.body if isinstance(plan.body, list) else []
        return [((LIST,), merge_entries(stored.get(LIST, []), given, pair.entry_key))]
    cleared = [((body.fields[path[0]], *path[1:]), value) for path, value in plan.clear.items()]
    return [*edits_of({} if plan.body is NO_BODY else plan.body, stored), *cleared]


def _check_edit(plan: Plan, path: Path, value: Any) -> None:
    """What checking the arguments alone cannot know: a new object has no stored one to supply its required fields."""
    checker, body = plan.offer.tool.checker, plan.operation.body
    assert body
    schema: Schema = {
        "properties": {wire: plan.operation.schema["properties"][name] for name, wire in body.fields.items()}
    }
    for step in path:
        known = checker.resolve(schema).get("properties", {})
        # It would take the place of the stored field, unchecked.
        if step not in known and (twin := next((name for name in known if name.lower() == step.lower()), None)):
            raise ArgumentError(f"{'.'.join(path)}: unknown field. Did you mean {twin}?")
        if (field := known.get(step)) is None:
            return
        schema = field
    if isinstance(value, dict) and (problems := checker.problems(value, schema)):
        raise ArgumentError("\n".join(str(Problem(path + each.path, each.message)) for each in problems[:8]))


async def _read(plan: Plan, send: Send) -> Record | None:
    """The record, unmasked; None if there is none and the write may create it."""
    api, pair = plan.offer.api, plan.operation.pair
    assert pair
    tool = api.catalog.paired_read(plan.offer.tool)
    target = api.link.access.target(tool.operation) if tool else None
    if tool is None or not isinstance(target, Target):
        raise Stop(Outcome.REFUSED, f"{_NOT_SENT} The read that this tool is paired with is not available.")
    request = prepare(tool.operation, _read_arguments(plan, tool.operation), api.link.access.variables, NO_BODY)
    reads = [tool, *api.catalog.specialisations(tool, request.path)]
    if barred := [read.name for read in reads if read.operation.restricted and read.name not in api.offered]:
        # A preview would show what that tool returns.
        raise Stop(Outcome.REFUSED, f"{_NOT_SENT} That takes {barred[0]}, which is restricted and not switched on.")
    plan.operations += [read.operation for read in reads]
    try:
        reply = await send(Offer(tool, target, api), request)
    except Stop as stop:
        raise Stop(stop.result.outcome, f"{_NOT_SENT} {stop.result.blocks[0]}") from None
    if reply.status == 404 and pair.creates:
        return None
    if not reply.ok:
        failure = shape(reply, tool.operation, plan.view())
        raise Stop(failure.outcome, " ".join([_NOT_SENT, *failure.blocks]), failure.detail)
    value = reply.read().value
    if pair.entry_key and (isinstance(value, list) or value == {}):
        return {LIST: value or []}
    if pair.entry_key or not isinstance(value, dict):
        raise Stop(Outcome.UPSTREAM_ERROR, f"{_NOT_SENT} The upstream's answer is not a record.")
    return value


def _read_arguments(plan: Plan, read: Operation) -> dict[str, Any]:
    """The write's parameters, by name or, in the path, by position."""
    given = {(p.location, p.name): plan.arguments.get(p.argument) for p in plan.operation.parameters}
    in_order = dict(zip(PLACEHOLDER.findall(read.path), PLACEHOLDER.findall(plan.operation.path), strict=False))
    arguments = {}
    for parameter in (parameter for parameter in read.parameters if parameter.argument):
        value = given.get((parameter.location, parameter.name))
        if value is None and parameter.location == "path":
            value = given.get(("path", in_order.get(parameter.name, "")))
        if value is None and parameter.argument in read.schema["required"]:
            raise Stop(Outcome.REFUSED, f"{_NOT_SENT} Its read needs {parameter.name}, which this tool does not take.")
        arguments[parameter.argument] = value
    return arguments


def _check_unchanged(clearance: Clearance, stored: Record | None) -> None:
    if (stored is None) != clearance.creates:
        raise Stop(
            Outcome.CHANGED,
            f"Nothing was sent: the record has been {'deleted' if stored is None else 'created'} since.",
        )
    if clearance.restores:
        expected = {change.path: change.after for change in clearance.changes or [] if not change.derived}
    else:
        expected = {change.path: change.before for change in clearance.changes or []}
    if moved := [path for path, value in expected.items() if not same(value_at(stored, path), value)]:
        names = ", ".join(".".join(path) for path in moved)[:200]
        raise Stop(Outcome.CHANGED, f"Nothing was sent: these fields have changed since: {names}.")
