"""Lays an agent's fields over a stored object, for a write that would otherwise erase the rest of it."""

from collections.abc import Iterator, Sequence
from typing import Any

from common.errors import ArgumentError
from common.json import dump_json
from gateway.calls.changes import (
    ABSENT,
    Edit,
    FieldChange,
    Merged,
    Path,
    Record,
    normal,
    same,
    spelling,
    value_at,
)
from specs.compiler.operation import Merge


def edits_of(fields: Record, stored: Any, path: Path = ()) -> Iterator[Edit]:
    """Yields each value that the agent gives. Objects are entered, so their other fields stay; lists are whole."""
    for name, value in fields.items():
        inner = value_at(stored, (name,))
        if isinstance(value, dict) and isinstance(inner, dict):
            yield from edits_of(value, inner, (*path, name))
        elif value is not None:
            yield (*path, name), value


def with_implied(edits: Sequence[Edit], stored: Record, merge: Merge, notes: list[str]) -> list[Edit]:
    """Adds the values that must go with the agent's. Its own stand only where it repeats the stored `when` values."""
    given = dict(edits)
    for rule in merge.also:
        if not all((name,) in given and same(given[name,], value) for name, value in rule.when.items()):
            continue
        changed = not all(same(value_at(stored, (name,)), value) for name, value in rule.when.items())
        for name, value in rule.set.items():
            if (changed or (name,) not in given) and not same(given.get((name,), value_at(stored, (name,))), value):
                given[name,] = value
                cause = " and ".join(rule.when)
                notes.append(f"{name} is sent as {dump_json(value).decode()}, or the upstream would undo {cause}.")
    return list(given.items())


def merge_fields(stored: Record, edits: Sequence[Edit], merge: Merge) -> Merged:
    stored = normal(stored)
    record = {name: value for name, value in normal(stored).items() if name not in merge.omit}
    wanted = [
        FieldChange(path, value_at(stored, path), value if value is ABSENT else normal(value)) for path, value in edits
    ]
    for change in wanted:
        _set(record, change.path, change.after)
    merged = Merged(record, wanted)
    if merge.choose:
        _keep_dependent_fields(merged, stored, merge)
    return merged


def to_undo(changes: Sequence[FieldChange], merge: Merge) -> list[FieldChange]:
    """Returns what an undo checks and restores: the fields that change and, if one does, all that depend on it."""
    linked = {(name,) for name in merge.among}
    moved = any(change.differs for change in changes if change.path in linked)
    readable = [change for change in changes if not merge.fields or change.path[0] in merge.fields]
    return [change for change in readable if change.differs or (moved and change.path in linked)]


def restoring_edits(changes: Sequence[FieldChange], merge: Merge) -> list[Edit]:
    """Returns an undo's edits. The last of the dependent fields is left out, as it may be a rounded result."""
    earlier = {change.path: change.before for change in changes}
    linked = [(name,) for name in merge.among if earlier.get((name,)) not in (None, ABSENT)]
    return list((earlier | dict.fromkeys(linked[merge.choose :], ABSENT)).items())


def _set(record: Record, path: Path, value: Any) -> None:
    for name in path[:-1]:
        name = spelling(record, name)
        if not isinstance(record.get(name), dict):
            if value is ABSENT or value is None:
                return
            record[name] = {}
        record = record[name]
    # Sending both spellings would leave it to the upstream which one wins.
    if value is ABSENT or spelling(record, path[-1]) != path[-1]:
        record.pop(spelling(record, path[-1]), None)
    if value is not ABSENT:
        record[path[-1]] = value


def _keep_dependent_fields(merged: Merged, stored: Record, merge: Merge) -> None:
    """Sends what the agent changes first, then what it only repeats, then stored values in order."""
    given = {change.path[0]: change for change in merged.changes if change.path[0] in merge.among}
    changed = {name for name, change in given.items() if change.differs}
    present = [name for name in merge.among if value_at(merged.body, (name,)) not in (None, ABSENT)]
    if len(present) < merge.choose:
        missing = " or ".join(name for name in merge.among if name not in present)
        raise ArgumentError(
            f"{', '.join(merge.among)}: the upstream needs {merge.choose} of these, and with those that it has stored "
            f"there would be {len(present)}. Give {missing} too"
        )
    kept = sorted(present, key=lambda name: (name not in changed, name not in given))[: merge.choose]
    for name in (name for name in merge.among if name not in kept):
        _set(merged.body, (name,), ABSENT)
        if name in present and name in changed:
            merged.notes.append(f"{name} was not sent: the upstream works it out from {' and '.join(kept)}.")
    if changed:
        # They move together, so whoever approves or undoes the write must know of them all.
        merged.changes = [change for change in merged.changes if change.path[0] not in merge.among]
        for name in merge.among:
            before, after = value_at(stored, (name,)), value_at(merged.body, (name,))
            merged.changes.append(FieldChange((name,), before, after, name not in kept))
