"""How a read's list is split into pages."""

from collections.abc import Collection
from typing import Literal, Self

import msgspec
import pydantic

from specs.compiler.expressions import Expression
from specs.compiler.parsing import Strict

PagingStyle = Literal["page", "offset", "range", "cursor", "link", "single"]
WHOLE_REPLY = "@"  # as `items`, where the reply is itself the list


class Split(msgspec.Struct, frozen=True, kw_only=True):
    """An argument that holds a span of time, which can be halved where the upstream caps a list."""

    argument: str
    format: str  # has {start} and {end}: ISO times, both included


class Paging(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A read's paging rule, as it is stored with its operation. docs/paging.md describes each key."""

    style: PagingStyle

    # The request. `start`, `end`, `size` and `unless` name the tool's arguments.
    start: str = ""
    first: int = 0
    max_start: int | None = None
    end: str = ""
    format: str = ""  # of a range that `start` holds whole; has {start} and {end}
    end_included: bool = False
    size: str = ""
    default_size: int | None = None
    max_size: int | None = None
    sort: dict[str, str] = {}  # arguments without which the order may change between pages
    split: tuple[Split, ...] = ()
    unless: tuple[str, ...] = ()  # arguments with which the rule does not hold

    # The reply. What is left empty is looked for under its usual names.
    items: str = ""  # a dotted path
    total: str = ""  # JMESPath, as are `more` and `next`
    total_header: str = ""
    more: str = ""
    next: str = ""
    next_header: str = ""

    def missing_from(self, arguments: Collection[str]) -> list[str]:
        """Returns the arguments that the rule needs and a tool lacks."""
        return [name for name in (self.start, self.end, self.size) if name and name not in arguments]


def _has_both_ends(text: str) -> str:
    if text.count("{start}") != 1 or text.count("{end}") != 1:
        raise ValueError("write {start} and {end} once each")
    return text


class SplitRule(Strict):
    argument: str
    format: str

    _format = pydantic.field_validator("format")(_has_both_ends)


class PagingRule(Strict):
    """A paging rule, as a pack or an overlay writes it."""

    style: PagingStyle
    start: str = ""
    first: int | None = pydantic.Field(None, ge=0)
    max_start: int | None = pydantic.Field(None, ge=0)
    end: str = ""
    format: str = ""
    end_included: bool = False
    size: str = ""
    default_size: pydantic.PositiveInt | None = None
    max_size: pydantic.PositiveInt | None = None
    sort: dict[str, str] = {}
    split: tuple[SplitRule, ...] = ()
    unless: tuple[str, ...] = ()
    items: str = ""
    total: Expression = ""
    total_header: str = ""
    more: Expression = ""
    next: Expression = ""
    next_header: str = ""

    _format = pydantic.field_validator("format")(_has_both_ends)

    @pydantic.model_validator(mode="after")
    def _suits_its_style(self) -> Self:
        if not self.start and self.style not in ("link", "single"):
            raise ValueError(f"the style {self.style} needs `start`, the argument that says where a page starts")
        if self.style == "range" and (bool(self.end) == bool(self.format) or self.size):
            raise ValueError("the style range needs either `end` or `format`, and takes no `size`")
        if self.style != "range" and (self.end or self.format or self.end_included):
            raise ValueError("`end`, `format` and `end_included` are for the style range")
        if self.style == "cursor" and bool(self.next) == bool(self.next_header):
            raise ValueError("the style cursor needs either `next` or `next_header`")
        return self

    def compiled(self) -> Paging:
        first = int(self.style == "page") if self.first is None else self.first
        return msgspec.convert(self.model_dump() | {"first": first}, Paging)
