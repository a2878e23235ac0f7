"""What is kept, encrypted, of a write that waits or can be undone. The keys are stored data."""

from typing import Any, Self

import msgspec

from common.encryption import decrypt, encrypt
from common.json import dump_json, load_json
from gateway.calls.changes import FieldChange, Path
from gateway.models import Outcome
from tenants.models import Tenant


class Encrypted(msgspec.Struct, frozen=True, kw_only=True):
    def encrypted(self) -> str:
        return encrypt(dump_json(self))

    @classmethod
    def decrypted(cls, token: str) -> Self:
        return msgspec.convert(load_json(decrypt(token)), cls)


class ForStaff(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something to show, in both forms, as a store that shows personal data today may mask it tomorrow."""

    masked: Any
    unmasked: Any = None

    def seen_in(self, tenant: Tenant) -> Any:
        shows = tenant.personal_data == Tenant.PersonalData.SHOW
        return self.unmasked if shows and self.unmasked is not None else self.masked


class HeldWrite(Encrypted, frozen=True, kw_only=True):
    """A write that waits for a person."""

    arguments: str  # JSON, with every digit
    digest: str = msgspec.field(name="seal")
    creates: bool
    changes: list[FieldChange] | None
    shown: ForStaff  # its `arguments`, `request` and `changes`
    fields: list[FieldChange] | None = None  # that it sets, by paths in its record; None for an action
    given: list[Path] = []  # those of them that its caller asked for
    deletes: bool = False
    corrects: list[int] = []  # the older requests that set some of them too
    risky_fields: list[str] = []


class KeptResult(Encrypted, frozen=True, kw_only=True):
    """What an approved write answered."""

    outcome: Outcome
    blocks: ForStaff


class BeforeImage(Encrypted, frozen=True, kw_only=True):
    """What an undo needs."""

    digest: str = msgspec.field(name="seal")
    changes: list[FieldChange]
    shown: ForStaff  # its `url` and `changes`
