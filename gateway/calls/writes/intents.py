"""Says what a write is about: some fields of a record that it sets, or an action such as a refund."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.crypto import salted_hmac

from gateway.calls.changes import Path, identity_of
from gateway.calls.http.plan import HttpPlan
from gateway.calls.merge.reading import arguments_for, read_of
from gateway.calls.merge.update import single_changes
from gateway.calls.plans import Plan
from specs.compiler.operation import RecordKey
from specs.compiler.routes import PLACEHOLDER

_IDENTIFIER = re.compile(r"(^|_)id$|Id$|ID$")
_DIRECTIONS = ("type", "kind", "operation")  # the fields that tell a credit from a debit


@dataclass(frozen=True)
class Intent:
    """Both digests are keyed, so they can be stored and compared without showing an argument."""

    record: str  # empty where the write names none
    fingerprint: str  # equal for writes that would do the same thing twice
    sets: bool  # false for an action, which replaces no other request

    @property
    def subject(self) -> str:
        """What two writes share if they must take turns."""
        return self.record or self.fingerprint


def intent_of(plan: Plan) -> Intent:
    """Returns a write's intent, from its arguments alone."""
    definition, record = plan.definition, _record_of(plan) if isinstance(plan, HttpPlan) else None
    sets = record is not None and definition.verb != "DELETE" and definition.idempotent is not False
    fingerprint = _digest(plan, f"{plan.offer.tool.name} {identity_of(_essence(plan))}")
    return Intent("" if record is None else _digest(plan, record), fingerprint, sets)


def fields_set(plan: Plan) -> list[Path]:
    """Returns the paths in its record that a write sets. Call it once a merged update has read the record."""
    assert isinstance(plan, HttpPlan)  # any other kind of write is an action
    operation = plan.operation
    part = tuple(filter(None, (_filled(operation.record.part, plan) or "").split("/"))) if operation.record else ()
    if operation.usable_merge:
        return [part + change.path for change in single_changes(plan.changes or [], operation.usable_merge)]
    if operation.route.method == "PATCH" and isinstance(plan.body, dict):
        return [(*part, name) for name in plan.body]
    return [part]


def overlapping(ours: Sequence[Path], theirs: Sequence[Path]) -> list[Path]:
    """Returns those of `theirs` that are one of `ours`, or hold one, or lie inside one."""
    exact = set(ours)
    holders = {path[:length] for path in ours for length in range(len(path))}
    return [
        path for path in theirs if path in holders or any(path[:length] in exact for length in range(len(path) + 1))
    ]


def _essence(plan: Plan) -> Any:
    """Returns what makes two writes the same. Two refunds of one amount on one payment are, whatever else they say."""
    amounts = {name: values for name in plan.definition.money if any(values := plan.values_at(name))}
    in_path = {name: value for name, value in plan.arguments.items() if plan.definition.place_of(name).in_path}
    if amounts and in_path:
        return [in_path, amounts, [plan.values_at(name) for name in _DIRECTIONS]]
    return plan.as_given()


def _record_of(plan: HttpPlan) -> str | None:
    """Returns the record that the pack names, or else the one that a merge reads, or else the one at the URL."""
    operation = plan.operation
    if operation.record:
        return _named(operation.record, plan)
    if operation.usable_merge and (read := read_of(plan.offer)):
        given = arguments_for(plan, read.operation)
        if any(given.get(name, "") is None for name in read.operation.schema["required"]):
            return None
        found = [plan.value_named(name) for name in operation.usable_merge.find]
        return f"{read.name} {identity_of(given)} {identity_of(found)}"
    url, method = f"{operation.server.url} {plan.prepared.path}?{plan.prepared.query}", operation.route.method
    if "{" not in operation.path or method not in ("PUT", "PATCH", "DELETE") or isinstance(plan.body, list):
        return None
    if operation.path.endswith("}"):
        return url
    # Below a record's URL, the body may say which of its parts is meant, as a locale does for a translation.
    return f"{url} {identity_of(_qualifiers(plan.body))}" if method == "PUT" and isinstance(plan.body, dict) else None


def _qualifiers(body: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in body.items()
        if _IDENTIFIER.search(name) or (len(body) > 1 and isinstance(value, str | dict | list))
    }


def _named(record: RecordKey, plan: HttpPlan) -> str | None:
    key = _filled(record.key, plan)
    return key.casefold() if key and record.any_case else key


def _filled(template: str, plan: HttpPlan) -> str | None:
    """Returns None if the call lacks one of the template's values, as it does when it creates the record."""
    values = {name: plan.value_named(name) for name in PLACEHOLDER.findall(template)}
    if any(value in (None, "") for value in values.values()):
        return None
    return PLACEHOLDER.sub(lambda name: identity_of(values[name[1]]), template)


def _digest(plan: Plan, text: str) -> str:
    return salted_hmac("write", f"{plan.offer.api.connection_id} {text}", algorithm="sha256").hexdigest()
