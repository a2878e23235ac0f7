"""A change to one field of a record, and how values are compared."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import msgspec

from common.json import dump_json, load_json

Path = tuple[str, ...]
Record = dict[str, Any]
Edit = tuple[Path, Any]
ABSENT: Any = msgspec.UNSET
LIST: Path = ("body",)  # the one field of a record that is really a list
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]{0,13}(?:Z|[+-]\d\d:?\d\d)", re.I)


class FieldChange(msgspec.Struct, frozen=True):
    """A field that a write sets, perhaps to the value it has. A side is ABSENT where the record has no such field."""

    path: Path
    before: Any = ABSENT
    after: Any = ABSENT
    derived: bool = False  # it is not sent: the upstream works out its new value

    @property
    def differs(self) -> bool:
        return self.derived or bool(self.before != self.after)


@dataclass
class Merged:
    """The body to send, and what it changes."""

    body: Any
    changes: list[FieldChange]
    notes: list[str] = field(default_factory=list)


def same(one: Any, other: Any) -> bool:
    """Compares two values as upstreams do: a missing field is null, empty text or false, and a time has any zone."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(same(one.get(name), other.get(name)) for name in one.keys() | other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, str) and isinstance(other, str):
        return one == other or in_utc(one) == in_utc(other)
    return bool(one == other) or (is_blank(one) and is_blank(other))


def identity_of(value: Any) -> str:
    """Returns text that is equal for values that name the same thing, such as 1, 1.0 and "1"."""
    if is_blank(value):
        return ""
    if isinstance(value, dict):
        return ",".join(f"{name}={text!r}" for name in sorted(value) if (text := identity_of(value[name])))
    if isinstance(value, list):
        return repr([identity_of(item) for item in value])
    if isinstance(value, str):
        return in_utc(value)
    digits = dump_json(value).decode()
    return digits.rstrip("0").rstrip(".") if "." in digits and "e" not in digits.lower() else digits


def in_utc(text: str) -> str:
    """Returns a time that names its zone in one spelling, and other text as it is."""
    if _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(text.upper()).astimezone(UTC).isoformat()
    return text


def is_blank(value: Any) -> bool:
    return value is ABSENT or value is None or value is False or value in ("", [], {})


def normal(value: Any) -> Any:
    """Returns a copy, with its numbers as a reply would give them."""
    return load_json(dump_json(value))


def value_at(record: Any, path: Path) -> Any:
    for name in path:
        if not isinstance(record, dict):
            return ABSENT
        record = record.get(spelling(record, name), ABSENT)
    return record


def spelling(record: Record, name: str) -> str:
    """Returns a field's name as the record spells it: some upstreams answer `name` and document `Name`."""
    return name if name in record else next((key for key in record if key.lower() == name.lower()), name)


def overlapping(ours: Iterable[Path], theirs: Iterable[Path]) -> list[Path]:
    """Returns those of `theirs` that are one of `ours`, or hold one, or lie inside one."""
    exact = set(ours)
    holders = {path[:length] for path in exact for length in range(len(path))}
    return [path for path in theirs if path in holders or any(path[:size] in exact for size in range(len(path) + 1))]
