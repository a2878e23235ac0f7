"""Merges two normalised schemas into one that asks what both ask, as `allOf` does."""

from collections.abc import Callable
from typing import Any

from specs.compiler.operation import Schema

Resolve = Callable[[Schema], Schema]
_NOTES = {"description", "default", "format"}
_LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_DEEPEST = 6  # two recursive schemas would merge for ever; below this the later one stands alone
_MOST_BRANCHES = 64


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else declared


def merge(first: Schema, second: Schema, resolve: Resolve, depth: int = 0) -> Schema:
    """Where the two cannot both hold, `second` wins: authors use `allOf` to override, too."""
    if first.keys() <= _NOTES or second.keys() <= _NOTES or first == second:
        return first | second
    if depth > _DEEPEST:
        return second
    first, second = resolve(first), resolve(second)
    merged = first | second

    def both(one: Schema, other: Schema) -> Schema:
        return merge(one, other, resolve, depth + 1)

    for key in first.keys() & second.keys():
        merged[key] = _combine(key, first[key], second[key], both)
    if read_only := merged.get("x-read-only"):
        merged["properties"] = {k: v for k, v in merged.get("properties", {}).items() if k not in read_only}
        merged["required"] = [name for name in merged.get("required", []) if name not in read_only]
    return merged


def _combine(key: str, one: Any, other: Any, both: Callable[[Schema, Schema], Schema]) -> Any:
    if key == "properties":
        return one | {name: both(one[name], schema) if name in one else schema for name, schema in other.items()}
    if key in ("required", "x-read-only"):
        return list(dict.fromkeys(one + other))
    if key == "type":
        return _common_types(types_of({"type": one}), types_of({"type": other})) or other
    if key == "enum":
        return [value for value in other if value in one] or other
    if key == "items":
        return both(one, other)
    if key == "anyOf" and len(one) * len(other) <= _MOST_BRANCHES:
        return [both(left, right) for left in one for right in other]
    if key in _LOWER_BOUNDS:
        return max(one, other)
    if key in _UPPER_BOUNDS:
        return min(one, other)
    return other


def _common_types(one: list[str], other: list[str]) -> str | list[str]:
    common = [name for name in other if name in one]
    if {"integer", "number"} <= {*one, *other} and all({"integer", "number"} & set(side) for side in (one, other)):
        common = list(dict.fromkeys([*common, "integer"]))
    return common[0] if len(common) == 1 else common
