"""JSON values: their types, and conversions between types that lose nothing."""

import math
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from common.json import ExactNumber, exact_number, json_text, load_arguments

_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    ExactNumber: "number",
    Decimal: "number",  # as the validator reports an exact one
    str: "string",
    list: "array",
    dict: "object",
}
_NUMERIC = re.compile(r"[-+]?(?:[0-9]{1,100}(?:\.[0-9]{0,100})?|\.[0-9]{1,100})(?:[eE][-+]?[0-9]{1,2})?")
_EXACT_IN_A_FLOAT = 2**53


def json_type(value: Any) -> str:
    return _TYPE_NAMES[type(value)]


def as_text(value: Any) -> str:
    """Returns a value as a URL, header or form writes it: no exponent, lower-case booleans, structures as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, float):
        text = format(Decimal(repr(value)), "f")
        return text if isinstance(value, ExactNumber) else text.removesuffix(".0")
    return json_text(value)


def convert(value: Any, types: Collection[str]) -> Any:
    """Returns `value` as one of `types`; unchanged if it is one already or cannot become one."""
    kind = json_type(value)
    if kind in types or (kind == "integer" and "number" in types):
        return value
    if kind == "string":
        return _from_text(value, types)
    # A float past 2**53 lost its last digits before it reached us: it is not the id that the caller meant.
    if type(value) is float and not abs(value) <= _EXACT_IN_A_FLOAT:
        return value
    if (
        kind == "number"
        and "integer" in types
        and math.isfinite(value)
        and (digits := Decimal(repr(value))) == int(digits)
    ):
        return int(digits)
    if kind in ("integer", "number") and "string" in types:
        return as_text(value)
    return value


def _from_text(value: str, types: Collection[str]) -> Any:
    text = value.strip()
    if "boolean" in types and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if ("integer" in types or "number" in types) and _NUMERIC.fullmatch(text):
        number = Decimal(text)
        if number == int(number) and ("number" not in types or text.lstrip("+-").isdigit()):
            return int(number)
        return exact_number(text) if "number" in types else value
    if (text.startswith("{") and "object" in types) or (text.startswith("[") and "array" in types):
        try:
            return load_arguments(text)
        except (ValueError, ArithmeticError, RecursionError):
            return value
    return value
