"""How a spreadsheet's rows become calls of a write: its columns, and the reads that find their values."""

from typing import Any, Literal

import msgspec
import pydantic

from specs.compiler.expressions import Expression
from specs.compiler.parsing import Strict
from specs.compiler.wording import Text

ColumnType = Literal["id", "text", "money", "count"]


class Lookup(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    read: str  # METHOD PATH
    argument: str
    value: str = "@"  # JMESPath: the id or ids, or with `at_once` an object of them by code
    at_once: int = 0  # how many codes `argument` takes as a list


class Codes(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """Reference codes, which a sheet may have in place of ids."""

    label: dict[str, str]
    headings: tuple[str, ...] = ()
    lookups: tuple[Lookup, ...]


class Choices(msgspec.Struct, frozen=True, kw_only=True):
    read: str
    value: str  # JMESPath: a list of pairs, each a value and its name


class Column(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    type: ColumnType
    label: dict[str, str]
    headings: tuple[str, ...] = ()  # the likeliest first
    optional: bool = False
    codes: Codes | None = None
    choices: Choices | None = None

    @property
    def is_number(self) -> bool:
        """Tells whether it holds a value to set. The other columns say whose value that is."""
        return self.type in ("money", "count")


class Sheet(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A kind of spreadsheet. docs/packs.md describes the keys."""

    title: dict[str, str]
    columns: dict[str, Column]  # by the write's argument
    fixed: dict[str, Any] = {}

    @property
    def record(self) -> str:
        """Returns the argument that takes a record's id."""
        return next(name for name, column in self.columns.items() if column.type == "id")


class LookupRule(Strict):
    read: str
    argument: str
    value: Expression = "@"
    at_once: int = pydantic.Field(0, ge=0)


class CodesRule(Strict):
    label: Text
    headings: list[str] = []
    lookups: list[LookupRule] = pydantic.Field(min_length=1)


class ChoicesRule(Strict):
    read: str
    value: Expression


class ColumnRule(Strict):
    type: ColumnType
    label: Text
    headings: list[str] = []
    optional: bool = False
    codes: CodesRule | None = None
    choices: ChoicesRule | None = None

    @pydantic.model_validator(mode="after")
    def _suits_its_type(self) -> "ColumnRule":
        for key, types in (("codes", ["id"]), ("choices", ["text"]), ("optional", ["money", "count"])):
            if getattr(self, key) and self.type not in types:
                raise ValueError(f"`{key}` is for a column whose type is {' or '.join(types)}")
        return self


class SheetRule(Strict):
    title: Text
    columns: dict[str, ColumnRule]
    fixed: dict[str, Any] = {}

    @pydantic.model_validator(mode="after")
    def _names_a_record_and_a_value(self) -> "SheetRule":
        types = [column.type for column in self.columns.values() if not column.optional]
        if types.count("id") != 1 or not {"money", "count"} & set(types):
            raise ValueError("give one column of type id, and at least one of money or count that is not optional")
        return self

    def compiled(self) -> Sheet:
        return msgspec.convert(self.model_dump(), Sheet)
