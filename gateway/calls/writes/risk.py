"""Finds the fields that make an ordinary write destructive."""

from collections.abc import Iterator
from typing import Any

from gateway.calls.changes import ABSENT, LIST, Path, same
from gateway.calls.plans import RequestPlan, values_in
from specs.compiler.definition import DestructiveField


def risky_fields(plan: RequestPlan) -> list[str]:
    """Returns the destructive fields that a write changes. Call it once a merged update has read its record."""
    if plan.definition.risk != "write":
        return []
    return [rule.field for rule in plan.definition.destructive_fields if _is_risky(plan, rule)]


def _is_risky(plan: RequestPlan, rule: DestructiveField) -> bool:
    if plan.changes is None or plan.creates:
        new = plan.values_at(rule.field)
    else:
        new = [*_changed_values(plan, tuple(rule.field.lower().split("."))), *_in_parameters(plan, rule.field)]
    return any(not any(same(value, harmless) for harmless in rule.harmless) for value in new)


def _in_parameters(plan: RequestPlan, field: str) -> list[Any]:
    """Returns what a merged update gives beside its body, which no stored value can be compared with."""
    parameters = plan.offer.tool.operation.parameters
    return plan.values_at(field) if any(parameter.name.lower() == field.lower() for parameter in parameters) else []


def _changed_values(plan: RequestPlan, path: Path) -> Iterator[Any]:
    for change in plan.changes or []:
        is_list = change.path == LIST and isinstance(change.after, list)
        changed = () if is_list else tuple(step.lower() for step in change.path)
        if changed[: len(path)] == path[: len(changed)]:
            before, after = (list(values_in(side, path[len(changed) :])) for side in (change.before, change.after))
            if change.derived or not same(before or [ABSENT], after or [ABSENT]):
                yield from after or [ABSENT]
