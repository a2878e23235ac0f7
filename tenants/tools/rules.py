"""A store's rules by value: which writes pass with no person, which always wait, and which are refused."""

from collections.abc import Iterable
from typing import Any, Literal, Self

import pydantic

from common.errors import ConfigError
from specs.compiler.parsing import Strict
from tenants.tools.selection import clean_selectors

Decision = Literal["allow", "approve", "deny"]
DECISIONS: tuple[Decision, ...] = ("allow", "approve", "deny")  # least to most strict
RECORDS_PER_DAY = 50


class Rule(Strict):
    tools: list[str] = pydantic.Field(min_length=1)  # selectors
    then: Decision
    up_to: float | None = pydantic.Field(None, gt=0, allow_inf_nan=False)  # in the store's currency, never cents
    per_day: float | None = pydantic.Field(None, gt=0, allow_inf_nan=False)
    change_up_to: float | None = pydantic.Field(None, gt=0, allow_inf_nan=False)  # percent
    records_per_day: int = pydantic.Field(RECORDS_PER_DAY, gt=0)

    @pydantic.model_validator(mode="after")
    def _only_allowing_has_bounds(self) -> Self:
        if self.then != "allow" and (self.has_bounds or self.records_per_day != RECORDS_PER_DAY):
            raise ValueError("up_to, per_day, change_up_to and records_per_day are for `then: allow`")
        return self

    @property
    def has_bounds(self) -> bool:
        return (self.up_to, self.per_day, self.change_up_to) != (None, None, None)


def clean_rules(rules: Iterable[Rule]) -> list[dict[str, Any]]:
    """Returns rules as a store keeps them. A misspelt tool is refused, as its rule would never apply."""
    try:
        return [clean_selectors(rule.model_dump(exclude_defaults=True), "tools") for rule in rules]
    except ConfigError as error:
        raise ConfigError(error, field="rules") from None
