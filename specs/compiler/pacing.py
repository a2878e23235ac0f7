"""The rate limits that an upstream publishes."""

from typing import Annotated

import msgspec
import pydantic

from specs.compiler.parsing import Strict


class Pace(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """An upstream's published limit, shared by the operations that give the same name. It has one of the two rates."""

    name: str
    per_minute: int = 0
    per_second: int = 0


class Limit(Strict):
    name: str
    per_minute: int = pydantic.Field(0, gt=0)
    per_second: int = pydantic.Field(0, gt=0)
    each_operation: bool = False  # whether each operation has the whole rate to itself

    @pydantic.model_validator(mode="after")
    def _has_one_rate(self) -> "Limit":
        if bool(self.per_minute) == bool(self.per_second):
            raise ValueError("give one of `per_minute` and `per_second`; for both, list two limits")
        return self

    def compiled(self, route: str) -> Pace:
        name = f"{self.name} {route}" if self.each_operation else self.name
        return Pace(name=name, per_minute=self.per_minute, per_second=self.per_second)


def _named_apart(limits: list[Limit]) -> list[Limit]:
    if len({(limit.name, limit.each_operation) for limit in limits}) < len(limits):
        raise ValueError("give each of an operation's limits a name of its own")
    return limits


Limits = Annotated[
    list[Limit],
    pydantic.Field(min_length=1),
    pydantic.BeforeValidator(lambda value: [value] if isinstance(value, dict) else value),
    pydantic.AfterValidator(_named_apart),
]


def paces_under(limits: Limits, route: str) -> tuple[Pace, ...]:
    """Returns an operation's limits under a rule. They replace the earlier ones, so an overlay can correct a pack."""
    return tuple(limit.compiled(route) for limit in limits)
