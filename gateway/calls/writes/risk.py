"""Finds the fields that make an ordinary write destructive."""

from collections.abc import Iterator
from typing import Any

from gateway.calls.changes import ABSENT, LIST, Path, same, spelling
from gateway.calls.plans import Plan
from specs.compiler.operation import DestructiveField


def risky_fields(plan: Plan) -> list[str]:
    """Returns the destructive fields that a write changes. Call it once a merged update has read its record."""
    if plan.operation.risk != "write":
        return []
    return [rule.field for rule in plan.operation.destructive_fields if _is_risky(plan, rule)]


def given_values(plan: Plan, field: str) -> list[Any]:
    """Returns what a request carries in a parameter, or in a body field at a dotted path."""
    values = [plan.arguments.get(p.argument) for p in plan.operation.parameters if p.name.lower() == field.lower()]
    return [value for value in (*values, *values_in(plan.body, tuple(field.split(".")))) if value is not None]


def values_in(value: Any, path: Path) -> Iterator[Any]:
    """Yields the values at a path, in any case. A list on the way adds nothing to the path."""
    if not path:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from values_in(item, path)
    elif isinstance(value, dict) and (name := spelling(value, path[0])) in value:
        yield from values_in(value[name], path[1:])


def _is_risky(plan: Plan, rule: DestructiveField) -> bool:
    is_parameter = any(parameter.name.lower() == rule.field.lower() for parameter in plan.operation.parameters)
    if plan.changes is None or plan.creates or is_parameter:
        new = given_values(plan, rule.field)
    else:
        new = list(_changed_values(plan, tuple(rule.field.lower().split("."))))
    return any(not any(same(value, harmless) for harmless in rule.harmless) for value in new)


def _changed_values(plan: Plan, path: Path) -> Iterator[Any]:
    for change in plan.changes or []:
        is_list = change.path == LIST and isinstance(plan.body, list)
        changed = () if is_list else tuple(step.lower() for step in change.path)
        if changed[: len(path)] == path[: len(changed)]:
            before, after = (list(values_in(side, path[len(changed) :])) for side in (change.before, change.after))
            if change.derived or not same(before or [ABSENT], after or [ABSENT]):
                yield from after or [ABSENT]
