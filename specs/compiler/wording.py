"""How a write is put to a person: what it does, to which record, and what deserves a second look."""

from typing import Annotated

import msgspec
import pydantic

from specs.compiler.expressions import Expression
from specs.compiler.parsing import Strict

# Text for staff, by language code. A bare string is English.
Text = Annotated[dict[str, str], pydantic.BeforeValidator(lambda v: {"en": v} if isinstance(v, str) else v)]


def in_language(text: dict[str, str], language: str) -> str:
    return text.get(language) or text.get("en", "")


class RecordName(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    value: str  # JMESPath over the reply of `read`, or else over the stored record and the call's fields
    read: str = ""  # METHOD PATH
    arguments: dict[str, str] = {}  # of that read: templates over the write's values. By default they go by name.


class Caution(msgspec.Struct, frozen=True, kw_only=True):
    when: str  # JMESPath over the record's `before` and `after`, and the write's `arguments`
    text: dict[str, str]


class Wording(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Each text is by language code. docs/overlays.md describes the keys."""

    one: dict[str, str] = {}  # what a row is, such as "price" or "refund"
    many: dict[str, str] = {}
    id: str = ""  # a template over the write's values; by default those in its path
    name: RecordName | None = None
    fields: dict[str, dict[str, str]] = {}  # by the field's path
    warnings: dict[str, Caution] = {}


class RecordNameRule(Strict):
    value: Expression
    read: str = ""
    arguments: dict[str, str] = {}


class CautionRule(Strict):
    when: Expression
    text: Text


class WordingRule(Strict):
    one: Text = {}
    many: Text = {}
    id: str = ""
    name: RecordNameRule | None = None
    fields: dict[str, Text] = {}
    warnings: dict[str, CautionRule] = {}

    def over(self, earlier: Wording) -> Wording:
        """Returns an operation's wording with this rule's laid over it."""
        old, new = msgspec.to_builtins(earlier), self.model_dump(exclude_defaults=True)
        joined = {key: old.get(key, {}) | new.get(key, {}) for key in ("fields", "warnings")}
        return msgspec.convert(old | new | joined, Wording)
