"""`_clear`: what each field that a merged update empties becomes."""

from typing import Any

from gateway.calls.updates import ABSENT, Path
from gateway.serving.snapshots import Offer
from specs.compiler.merging import types_of
from specs.compiler.operation import Operation, Schema
from specs.errors import ArgumentError
from specs.wire.arguments import nearest


def cleared_fields(offer: Offer, names: Any, arguments: dict[str, Any]) -> dict[Path, Any]:
    operation = offer.tool.operation
    if not operation.pair or not operation.body or not operation.body.fields:
        raise ArgumentError("_clear: only a tool that keeps the fields you leave out takes it")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ArgumentError('_clear: give a list of field names, such as ["Description"]')
    paths = [(name,) if name in operation.body.fields else tuple(name.split(".")) for name in names]
    return {path: _emptied(offer, path, arguments) for path in paths}


def _emptied(offer: Offer, path: Path, given: Any) -> Any:
    """What a cleared field becomes. A replacing write erases what it lacks; null and [] say so where they fit."""
    operation, checker, name = offer.tool.operation, offer.tool.checker, ".".join(path)[:100]
    assert operation.body
    parent: Schema = {
        "properties": {argument: operation.schema["properties"][argument] for argument in operation.body.fields},
        "required": [*operation.schema["required"], *_jointly_required(operation)],
    }
    for step in path:
        if step not in (known := parent.get("properties", {})):
            raise ArgumentError(
                f"_clear: there is no field {name}. Try: {', '.join(nearest(step, known) or list(known)[:30])}"
            )
        schema, required = known[step], step in parent.get("required", ())
        parent, given = checker.resolve(schema), given.get(step) if isinstance(given, dict) else None
    if given is not None:
        raise ArgumentError(f"_clear: {name} is also given a value")
    if checker.is_nullable(schema):
        return None
    if "array" in types_of(parent):
        return []
    if required:
        raise ArgumentError(f"_clear: {name} is required, and cannot be cleared")
    return ABSENT


def _jointly_required(operation: Operation) -> list[str]:
    assert operation.body
    return [name for name, wire in operation.body.fields.items() if wire in operation.body.rules.get("required", ())]
