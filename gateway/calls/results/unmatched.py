"""Notices the fields of a `_select` that gave it nothing to work with, so that a 0 or a null does not pass for data."""

from dataclasses import dataclass, field
from typing import Any

from common.suggestions import nearest
from gateway.masking import MASK

_MOST_SAMPLES = 20  # of the values in which a field was missing
_MOST_NAMED = 3
_LONGEST_NAME = 40
_ANY_MASK = MASK.removesuffix("]")  # also begins a mask that can be given back as an id


@dataclass(slots=True)
class _Lookups:
    """What one field of the expression found, over all the items that it was applied to."""

    name: str
    exists: bool = False
    has_value: bool = False
    missing_in: list[Any] = field(default_factory=list)


class Findings:
    def __init__(self) -> None:
        self._fields: dict[int, _Lookups] = {}
        self._masked_seen: dict[str, None] = {}
        self._masked_used: dict[str, None] = {}
        self.aggregates = False

    def looked_up(self, place: int, name: str, parent: Any, value: Any, *, computing: bool) -> None:
        """Records that the field at `place` in the expression was read from `parent`."""
        lookups = self._fields.get(place) or self._fields.setdefault(place, _Lookups(name))
        if value is not None:
            lookups.exists = lookups.has_value = True
            if _is_masked(value):
                (self._masked_used if computing else self._masked_seen)[name] = None
        elif isinstance(parent, dict) and name in parent:
            lookups.exists = True
        elif isinstance(parent, str) and _is_masked(parent):
            self._masked_used |= self._masked_seen
        elif parent not in (None, []) and len(lookups.missing_in) < _MOST_SAMPLES:
            lookups.missing_in.append(parent)

    def computed_with(self, value: Any) -> None:
        """Records a value that reached a function through a pipe."""
        if self._masked_seen and _is_masked(value):
            self._masked_used |= self._masked_seen

    @property
    def has_unknown_field(self) -> bool:
        return any(each.missing_in and not each.exists for each in self._fields.values())

    def notes(self) -> list[str]:
        missing = {each.name: each for each in self._fields.values() if each.missing_in and not each.exists}
        notes = []
        if missing:
            first, *others = missing.values()
            notes.append(f"_select: {_named([first.name])} matched nothing. {_hint(first)}".rstrip())
            if others:
                notes[0] += " Nor did " + ", ".join(_with_nearest(each) for each in others[:_MOST_NAMED])
                notes[0] += " and others." if len(others) > _MOST_NAMED else "."
        if self._masked_used:
            names = _named(list(self._masked_used))
            notes.append(f"_select: it computes with masked values of {names}, so its result is not the real one.")
        empty = [each.name for each in self._fields.values() if each.exists and not each.has_value]
        if empty and self.aggregates:
            notes.append(f"_select: every {_named(empty)} is null.")
        return notes


def _is_masked(value: Any) -> bool:
    if type(value) is list:
        return any(type(item) is str and _ANY_MASK in item for item in value)
    return type(value) is str and _ANY_MASK in value


def _named(names: list[str]) -> str:
    return ", ".join(f"`{name[:_LONGEST_NAME]}`" for name in list(dict.fromkeys(names))[:_MOST_NAMED])


def _beside(lookups: _Lookups) -> list[str]:
    return list({name: None for parent in lookups.missing_in if isinstance(parent, dict) for name in parent})


def _with_nearest(lookups: _Lookups) -> str:
    close = nearest(lookups.name, _beside(lookups), 1)
    return _named([lookups.name]) + (f" (nearest: {_named(close)})" if close else "")


def _hint(lookups: _Lookups) -> str:
    name, parent = lookups.name[:_LONGEST_NAME], lookups.missing_in[0]
    if isinstance(parent, list):
        return f"It is applied to a list: write `[].{name}`."
    if not (names := _beside(lookups)):
        return "It is applied to a value with no fields."
    if any(lookups.name in each.values() for each in lookups.missing_in if isinstance(each, dict)):
        return f"If it is meant as text, write '{name}' in single quotes."
    if close := nearest(lookups.name, names):
        return f"The nearest names are {_named(close)}."
    return f"The fields there are: {', '.join(names)[:200]}."
