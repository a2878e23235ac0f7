"""A person's go-ahead for one write."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from gateway.calls.changes import FieldChange


@dataclass(frozen=True)
class Clearance:
    """An approval or an undo, with what the person was shown."""

    uid: UUID  # for its row in the log
    digest: str
    changes: list[FieldChange] | None = None  # each field must still hold its `before`; None if none were shown
    creates: bool = False
    corrects: Sequence[FieldChange] = ()  # what older requests have set since, by paths in the record
    approval_id: int | None = None
    restores: bool = False  # an undo: each field must still hold its `after`, and gets its `before` back
