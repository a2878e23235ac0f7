"""Turns what a script hands out into JSON values, within a bound."""

import math
from collections import deque
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from common.json import exact_number, json_text

_DEEPEST = 100
_LONGEST_NUMBER = 10_000  # bits
_NOT_AWAITED = "<coroutine object"


class NotJson(ValueError):
    """The message completes a sentence about the value, such as "The result ..."."""


class TooLarge(NotJson):
    pass


def as_json_value(value: Any, room: int) -> Any:
    """Returns `value` as JSON holds it. Raises NotJson if it cannot, or would take more than about `room` bytes.

    A list that holds another twice, sixty times over, is small in the sandbox and endless as JSON, so size is counted
    on the way.
    """

    def converted(item: Any, depth: int) -> Any:
        nonlocal room
        room -= len(item) + 3 if isinstance(item, str) else 8
        if room < 0:
            raise TooLarge
        if depth > _DEEPEST:
            raise NotJson(f"nests deeper than {_DEEPEST} levels")
        if isinstance(attributes := getattr(item, "attributes", item), Mapping):  # an instance gives its fields
            return _object(
                [(converted(key, depth + 1), converted(each, depth + 1)) for key, each in attributes.items()]
            )
        if isinstance(item, list | tuple | deque):
            return [converted(each, depth + 1) for each in item]
        if isinstance(item, set | frozenset):
            return sorted((converted(each, depth + 1) for each in item), key=_in_order)
        return _scalar(item)

    return converted(value, 0)


def _object(fields: list[tuple[Any, Any]]) -> dict[str, Any]:
    named = {key if isinstance(key, str) else json_text(key): value for key, value in fields}
    if len(named) < len(fields):
        raise NotJson("has two keys that are the same as text, such as 1 and '1'")
    return named


def _in_order(value: Any) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (math.inf, json_text(value))


def _scalar(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_NOT_AWAITED):
        raise NotJson("holds a call that never ran: put `await` before it")
    if isinstance(value, int) and value.bit_length() > _LONGEST_NUMBER:
        raise NotJson("holds a number of thousands of digits")
    if isinstance(value, float | Decimal) and not math.isfinite(value):
        raise NotJson(f"holds {value}, which JSON has no number for")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return exact_number(str(value))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value)
    raise NotJson(f"holds a {getattr(value, 'kind', type(value).__name__)}, which is not JSON")
