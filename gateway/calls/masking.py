"""Hides secrets and personal data in what an agent reads."""

import html
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import translate
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

from specs.compiler.operation import Operation
from specs.errors import ArgumentError
from specs.outbound.link import COOKIE_SAFE
from specs.wire.replies import dump_json

MASK = "[MASKED]"
_PLAIN = re.compile(r"[A-Za-z0-9_.-]+")  # no encoding changes these


class FieldMask:
    """Masks fields by the end of their path, whatever its case. Arrays add nothing to a path."""

    def __init__(self, paths: tuple[str, ...]) -> None:
        self._paths = [[re.compile(translate(part), re.I) for part in path.split(".")] for path in paths]
        self._by_last_name: dict[str, list[list[re.Pattern[str]]]] = {}
        names = "|".join(re.escape(path.rpartition(".")[2]).replace(r"\*", r"\w{0,60}") for path in paths)
        quoted_or_tag = rf"""(?:["'<&]|<\w{{1,30}}:)(?:{names})["'>= \\]"""
        column_or_form = rf"\A(?:[^\n]*[,;\t])?(?:{names})[,;\t\r\n=]"
        self._mention = re.compile(f"{quoted_or_tag}|{column_or_form}", re.I)

    def apply(self, value: Any, path: tuple[str, ...] = ("$",)) -> int:
        """Masks in place, and returns how many values it masked."""
        count = 0
        if type(value) is list:
            return sum(self.apply(item, path) for item in value if type(item) in (dict, list))
        for name, item in value.items() if type(value) is dict else ():
            if item not in _NOTHING_TO_HIDE and self.covers((*path, name)):
                value[name] = MASK
                count += 1
            elif type(item) in (dict, list):
                count += self.apply(item, (*path, name))
        return count

    def covers(self, path: tuple[str, ...]) -> bool:
        name = path[-1]
        if (candidates := self._by_last_name.get(name)) is None:
            candidates = [parts for parts in self._paths if parts[-1].match(name)]
            if len(self._by_last_name) < _MOST_NAMES:
                self._by_last_name[name] = candidates
        return bool(candidates) and any(
            len(parts) <= len(path)
            and all(part.match(step) for part, step in zip(parts[::-1], path[::-1], strict=False))
            for parts in candidates
        )

    def may_be_in(self, text: str) -> bool:
        """For a reply that is not JSON: whether it seems to have a field that would be masked."""
        return bool(self._mention.search(text))


_NOTHING_TO_HIDE: tuple[Any, ...] = (None, "", [], {})
_MOST_NAMES = 2000  # replies may use ids as keys


@lru_cache(maxsize=512)
def field_mask(paths: tuple[str, ...]) -> FieldMask:
    return FieldMask(paths)


class SecretMask:
    """Masks a connection's own secrets wherever a reply echoes them, plain or encoded."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelling for secret in secrets for spelling in _spellings(secret)}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def found_in(self, text: str) -> bool:
        return any(spelling in text for spelling in self._spellings)

    def in_text(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return text

    def in_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.in_text(name): self.in_value(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.in_value(item) for item in value]
        if isinstance(value, str):
            return self.in_text(value)
        return MASK if type(value) is int and str(value) in self._spellings else value


def _spellings(secret: str) -> set[str]:
    if _PLAIN.fullmatch(secret):
        return {secret}
    in_url = {quote(secret), quote(secret, safe=""), quote_plus(secret), quote(secret, safe=COOKIE_SAFE)}
    in_url |= {re.sub("%..", lambda escape: escape[0].lower(), each) for each in in_url}  # as .NET writes them
    in_json = {dump_json(secret).decode()[1:-1], json.dumps(secret)[1:-1]}
    in_json |= {each.replace("/", "\\/") for each in in_json}
    found = {secret, html.escape(secret), html.escape(secret, quote=False), *in_url, *in_json}
    return found | {dump_json(each).decode()[1:-1] for each in found}  # any of them inside a JSON string


@lru_cache(maxsize=4096)
def secret_mask(secrets: tuple[str, ...]) -> SecretMask:
    return SecretMask(secrets)


def holds_mask(arguments: dict[str, Any]) -> str | None:
    """The name of an argument that would write the mask over the real value."""
    return next((name for name, value in arguments.items() if MASK.encode() in dump_json(value)), None)


def real_arguments(arguments: dict[str, Any], store: int) -> dict[str, Any]:
    """Returns the arguments as the upstream must get them. Raises ArgumentError if one holds a hidden value."""
    if name := holds_mask(arguments):
        raise ArgumentError(f"{name}: holds {MASK}, which stands for a hidden value. Leave it out, or give a real one.")
    return arguments


@dataclass(frozen=True)
class Masker:
    """Hides what one store's callers may not see in the data of some operations."""

    store: int
    secrets: SecretMask
    operations: tuple[Operation, ...]
    hides_personal_data: bool

    def value(self, value: Any, notes: list[str]) -> Any:
        """Returns a JSON value as the caller may see it. `value` itself may be changed."""
        if secret := self._secret_fields:
            field_mask(secret).apply(value)
        if (personal := self._personal_fields) and field_mask(personal).apply(value):
            notes.append(f"Shoppers' personal data is shown as {MASK}, by this store's setting.")
        return self.secrets.in_value(value) if self.secrets.found_in(dump_json(value).decode()) else value

    def text(self, text: str, notes: list[str]) -> str:
        """Returns free text, such as a URL, a header or a reply that is not JSON, as the caller may see it."""
        return self.secrets.in_text(text)

    def has_hidden_field(self, text: str) -> bool:
        """Tells whether a reply that is not JSON seems to have a field that would be masked."""
        hidden = self._secret_fields + self._personal_fields
        return bool(hidden) and field_mask(hidden).may_be_in(text)

    @property
    def _secret_fields(self) -> tuple[str, ...]:
        return tuple(path for each in self.operations for path in each.secret_fields)

    @property
    def _personal_fields(self) -> tuple[str, ...]:
        operations = self.operations if self.hides_personal_data else ()
        return tuple(path for each in operations for path in each.personal_fields)
