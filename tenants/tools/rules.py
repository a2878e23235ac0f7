"""A store's rules by value: which writes pass with no person, which always wait, and which are refused."""

import re
from collections.abc import Collection, Iterable
from typing import Annotated, Any, Literal, Self

import pydantic

from common.errors import ConfigError
from specs.compiler.parsing import Strict
from tenants.tools.selection import clean_selectors

Decision = Literal["allow", "approve", "deny"]
DECISIONS: tuple[Decision, ...] = ("allow", "approve", "deny")  # least to most strict
StoredRule = dict[str, Any]  # as a `Rule` dumps it
RECORDS_PER_DAY = 50
LARGEST_BOUND = 10**12


def _number(value: Any) -> Any:
    """Refuses what would pass for a number: `true`, and text such as "1.299", which people mean both ways."""
    if isinstance(value, bool) or (isinstance(value, str) and not re.fullmatch(r"[0-9]+(\.[0-9]{1,2})?", value)):
        raise ValueError("must be a number, such as 1299.90")
    return value


Bound = Annotated[float, pydantic.BeforeValidator(_number), pydantic.Field(gt=0, lt=LARGEST_BOUND)]


class Rule(Strict):
    tools: list[str] = pydantic.Field(min_length=1)  # selectors
    then: Decision
    up_to: Bound | None = None  # in the store's currency, never cents
    per_day: Bound | None = None
    change_up_to: Bound | None = None  # percent
    records_per_day: Annotated[int, pydantic.BeforeValidator(_number), pydantic.Field(gt=0)] = RECORDS_PER_DAY

    @pydantic.model_validator(mode="after")
    def _only_allowing_has_bounds(self) -> Self:
        if self.then != "allow" and (self.has_bounds or self.records_per_day != RECORDS_PER_DAY):
            raise ValueError("up_to, per_day, change_up_to and records_per_day are for `then: allow`")
        return self

    @property
    def has_bounds(self) -> bool:
        return (self.up_to, self.per_day, self.change_up_to) != (None, None, None)


def clean_rules(rules: Iterable[Rule | StoredRule], kept: Collection[StoredRule] = ()) -> list[StoredRule]:
    """Returns rules as a store keeps them. A misspelt tool is refused, as its rule would never apply.

    Those that are `kept` already are not checked again, so that one stale rule blocks no change to the others.
    """
    cleaned = []
    for number, rule in enumerate(rules, 1):
        try:
            stored = Rule.model_validate(rule).model_dump(exclude_defaults=True)
            stored = stored if stored in kept else clean_selectors(stored, "tools")
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
            place, cause = ".".join(map(str, (number, *fault["loc"]))), fault["msg"].removeprefix("Value error, ")
            raise ConfigError(f"{place}: {cause}.", field="rules") from None
        except ConfigError as error:
            raise ConfigError(error, field="rules") from None
        if stored not in cleaned:
            cleaned.append(stored)
    return cleaned
