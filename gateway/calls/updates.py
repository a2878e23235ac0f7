"""Lays an agent's fields over a stored record, for a write that would otherwise erase the rest of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from specs.compiler.operation import Pair
from specs.wire.replies import dump_json, load_json

Path = tuple[str, ...]
Record = dict[str, Any]
LIST = "body"  # the one field of a record that is really a list
ABSENT: Any = object()


@dataclass(frozen=True)
class FieldChange:
    """A field that a write sets, perhaps to the value it has. A side is ABSENT where the record has no such field."""

    path: Path
    before: Any
    after: Any
    derived: bool = False  # it is not sent: the upstream works out its new value

    @property
    def differs(self) -> bool:
        return self.derived or bool(self.before != self.after)

    def stored(self) -> dict[str, Any]:
        values = {"path": self.path, "before": self.before, "after": self.after, "derived": self.derived}
        return {name: value for name, value in values.items() if value is not ABSENT}

    @classmethod
    def from_stored(cls, data: dict[str, Any]) -> "FieldChange":
        return cls(tuple(data["path"]), data.get("before", ABSENT), data.get("after", ABSENT), data["derived"])


@dataclass
class Merged:
    record: Record
    changes: list[FieldChange]
    notes: list[str] = field(default_factory=list)


def edits_of(fields: Record, stored: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each value that the agent gives. Objects are entered, so that their other fields stay; lists are whole."""
    for name, value in fields.items():
        inner = value_at(stored, (name,))
        if isinstance(value, dict) and isinstance(inner, dict):
            yield from edits_of(value, inner, (*path, name))
        elif value is not None:
            yield (*path, name), value


def merge(stored: Record, edits: Sequence[tuple[Path, Any]], pair: Pair) -> Merged:
    stored = normal(stored)
    record = {name: value for name, value in normal(stored).items() if name not in pair.omit}
    wanted = [
        FieldChange(path, value_at(stored, path), value if value is ABSENT else normal(value)) for path, value in edits
    ]
    for change in wanted:
        _set(record, change.path, change.after)
    merged = Merged(record, wanted)
    if pair.choose:
        _keep_dependent_fields(merged, stored, pair)
    return merged


def to_undo(changes: Sequence[FieldChange], pair: Pair) -> list[FieldChange]:
    """What an undo checks and restores: the fields that change and, if one of them does, all dependent fields."""
    linked = {(name,) for name in pair.among}
    moved = any(change.differs for change in changes if change.path in linked)
    return [change for change in changes if change.differs or (moved and change.path in linked)]


def restoring_edits(changes: Sequence[FieldChange], pair: Pair) -> list[tuple[Path, Any]]:
    """Dependent fields go back in the pair's order, as the last of them may be a rounded result of the others."""
    earlier = {change.path: change.before for change in changes}
    linked = [(name,) for name in pair.among if earlier.get((name,)) not in (None, ABSENT)]
    return list((earlier | dict.fromkeys(linked[pair.choose :], ABSENT)).items())


def merge_entries(stored: list[Any], given: list[Any], key: Sequence[str]) -> list[Any]:
    """An entry changes the stored one that has its key, or is added."""
    entries = list(stored)
    for entry in normal(given):
        twins = (
            n
            for n, old in enumerate(entries)
            if isinstance(old, dict) and isinstance(entry, dict) and all(same(old.get(k), entry.get(k)) for k in key)
        )
        if (index := next(twins, None)) is None:
            entries.append(entry)
        else:
            entries[index] = entries[index] | {name: value for name, value in entry.items() if value is not None}
    return entries


def value_at(record: Any, path: Path) -> Any:
    for name in path:
        if not isinstance(record, dict):
            return ABSENT
        record = record.get(_spelling(record, name), ABSENT)
    return record


def same(one: Any, other: Any) -> bool:
    """Equal as upstreams see it: they turn a missing field into null, an empty text or false."""
    if isinstance(one, dict) and isinstance(other, dict):
        return all(same(one.get(name), other.get(name)) for name in one.keys() | other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other) or (_is_blank(one) and _is_blank(other))


def normal(value: Any) -> Any:
    """A copy, with its numbers as a reply would give them."""
    return load_json(dump_json(value))


def _is_blank(value: Any) -> bool:
    return value is ABSENT or value is None or value is False or value in ("", [], {})


def _spelling(record: Record, name: str) -> str:
    """Some upstreams answer `name` and document `Name`. Sending both would leave it to them which one wins."""
    return name if name in record else next((key for key in record if key.lower() == name.lower()), name)


def _set(record: Record, path: Path, value: Any) -> None:
    for name in path[:-1]:
        name = _spelling(record, name)
        if not isinstance(record.get(name), dict):
            if value is ABSENT or value is None:
                return
            record[name] = {}
        record = record[name]
    if value is ABSENT or _spelling(record, path[-1]) != path[-1]:
        record.pop(_spelling(record, path[-1]), None)
    if value is not ABSENT:
        record[path[-1]] = value


def _keep_dependent_fields(merged: Merged, stored: Record, pair: Pair) -> None:
    """What the agent changes comes first, then what it only repeats, then stored values in the pair's order."""
    given = {change.path[0]: change for change in merged.changes if change.path[0] in pair.among}
    changed = {name for name, change in given.items() if change.differs}
    present = [name for name in pair.among if value_at(merged.record, (name,)) not in (None, ABSENT)]
    kept = sorted(present, key=lambda name: (name not in changed, name not in given))[: pair.choose]
    for name in (name for name in pair.among if name not in kept):
        _set(merged.record, (name,), ABSENT)
        if name in present and name in changed:
            merged.notes.append(f"{name} was not sent: the upstream works it out from {' and '.join(kept)}.")
    if changed:
        # They move together, so whoever approves or undoes the write must know of them all.
        merged.changes = [change for change in merged.changes if change.path[0] not in pair.among]
        for name in pair.among:
            before, after = value_at(stored, (name,)), value_at(merged.record, (name,))
            merged.changes.append(FieldChange((name,), before, after, name not in kept and len(kept) == pair.choose))
