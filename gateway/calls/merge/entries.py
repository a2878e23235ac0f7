"""Lays an agent's entries over a stored list, in which some fields identify each entry."""

from collections.abc import Sequence
from typing import Any

from common.errors import ArgumentError
from gateway.calls.changes import ABSENT, LIST, Edit, FieldChange, Merged, Path, identity_of, normal
from specs.compiler.operation import Merge

Entries = dict[Path, Any]


def by_key(entries: Sequence[Any], merge: Merge) -> Entries:
    """Returns a list's entries in their order. Where the upstream holds a key twice, the later entry is kept apart."""
    found: Entries = {}
    for position, entry in enumerate(entries):
        key = _key_of(entry, merge)
        found[(*key, str(position)) if key in found else key] = entry
    return found


def entry_edits(given: Sequence[Any], stored: Entries, merge: Merge) -> list[Edit]:
    """Returns each given entry laid over the stored one that has its key, which keeps its own spelling of the key."""
    edits: Entries = {}
    for position, entry in enumerate(normal(given)):
        key = _key_of(entry, merge)
        if isinstance(twin := stored.get(key), dict):
            entry = twin | {name: v for name, v in entry.items() if v is not None and name not in merge.entry_key}
        if edits.setdefault(key, entry) != entry:
            raise ArgumentError(f"body[{position}]: an earlier entry has the same {' and '.join(merge.entry_key)}")
    return list(edits.items())


def merge_entries(stored: Entries, edits: Sequence[Edit], merge: Merge) -> Merged:
    """Returns the list to send. Its one change holds only the entries that are edited, the stored ones first."""
    edited = dict(sorted(edits, key=lambda edit: edit[0] not in stored))
    before = [stored[key] for key in edited if key in stored]
    after = [entry for entry in edited.values() if entry is not ABSENT]
    whole = [entry for entry in (stored | edited).values() if entry is not ABSENT]
    only_edited = merge.keeps_entries and len(after) == len(edited)
    return Merged(after if only_edited else whole, [FieldChange(LIST, before, after)])


def by_entry(changes: Sequence[FieldChange], merge: Merge) -> list[FieldChange]:
    """Returns a list's change as one change for each entry, under the entry's key."""
    found = []
    for change in changes:
        before, after = by_key(change.before or [], merge), by_key(change.after, merge)
        found += [FieldChange(key, before.get(key, ABSENT), after.get(key, ABSENT)) for key in before | after]
    return found


def _key_of(entry: Any, merge: Merge) -> Path:
    if not isinstance(entry, dict):
        return (identity_of(entry),)
    return tuple(identity_of(entry.get(name)) for name in merge.entry_key)
