"""The rate limits that an upstream publishes."""

import msgspec
import pydantic

from specs.compiler.parsing import Strict


class Pace(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An upstream's published limit, shared by the operations that give the same name."""

    name: str
    per_minute: int


class Limit(Strict):
    name: str
    per_minute: int = pydantic.Field(gt=0)


Limits = Limit


def paces_under(limits: Limits, earlier: tuple[Pace, ...], route: str) -> tuple[Pace, ...]:
    """Returns an operation's limits once a rule's are applied to those that it had."""
    return (Pace(**limits.model_dump()),)
