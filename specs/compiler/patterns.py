"""Runs a document's regular expressions with no backtracking, and at a cost that is known beforehand."""

from dataclasses import dataclass
from functools import lru_cache

import jsonschema_rs

SIZES = (2**12, 2**15, 2**18, 2**20)  # bytes of compiled pattern


@dataclass(frozen=True)
class Pattern:
    size: int  # a search costs at most this times the text's length
    validator: jsonschema_rs.Draft202012Validator

    def is_in(self, text: str) -> bool:
        return self.validator.is_valid(text)


def options(size: int) -> jsonschema_rs.RegexOptions:
    return jsonschema_rs.RegexOptions(size_limit=size)


@lru_cache(maxsize=1024)
def compile_pattern(source: str) -> Pattern | None:
    """Returns a compiled pattern, or None if it is invalid, needs backtracking or is too large."""
    for size in SIZES:
        try:
            return Pattern(size, jsonschema_rs.Draft202012Validator({"pattern": source}, pattern_options=options(size)))
        except ValueError:
            continue
    return None
