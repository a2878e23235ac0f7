"""Checks a call's arguments, and makes the plan for its kind of tool."""

from functools import singledispatch
from typing import Any

from common.errors import ArgumentError
from gateway.calls.body_fields import cleared_fields
from gateway.calls.http.plan import HttpPlan
from gateway.calls.plans import Plan
from gateway.calls.results.selecting import parse_selection
from gateway.masking import real_arguments
from gateway.snapshots.store import Offer, Snapshot
from specs.compiler.definition import Definition
from specs.compiler.operation import Operation
from specs.compiler.values import convert

LEFT_OUT: tuple[Any, ...] = (None, "", "null", [])


@singledispatch
def new_plan(definition: Definition, tenant: Snapshot, offer: Offer, arguments: dict[str, Any]) -> Plan:
    """Returns the plan for checked arguments. Each kind of definition registers its own."""
    raise NotImplementedError(type(definition))


@new_plan.register
def _http_plan(definition: Operation, tenant: Snapshot, offer: Offer, arguments: dict[str, Any]) -> Plan:
    return HttpPlan(tenant, offer, arguments)


def make_plan(tenant: Snapshot, offer: Offer, arguments: dict[str, Any]) -> Plan:
    """Returns a call's plan. Raises ArgumentError."""
    definition, arguments = offer.tool.definition, dict(arguments)
    select, preview, clear = (arguments.pop(name, None) for name in ("_select", "_preview", "_clear"))
    if merges := definition.merged_arguments is not None:
        arguments = {name: value for name, value in arguments.items() if value is not None}
    checked = offer.tool.checker.check(real_arguments(arguments, tenant.id, definition), partial=merges)
    plan = new_plan(definition, tenant, offer, checked)
    if select not in LEFT_OUT:
        if definition.risk != "read":
            raise ArgumentError("_select: only a read takes it")
        plan.selection = parse_selection(select)
    if preview not in LEFT_OUT:
        plan.preview = _is_preview(preview, definition)
    if clear not in LEFT_OUT:
        plan.clear = cleared_fields(offer.tool, convert(clear, ["array"]), checked)
    return plan


def _is_preview(value: Any, definition: Definition) -> bool:
    if not isinstance(value := convert(value, ["boolean"]), bool):
        raise ArgumentError("_preview: give true or false")
    if value and definition.risk == "read":
        raise ArgumentError("_preview: only a write takes it; this tool changes nothing")
    return value
