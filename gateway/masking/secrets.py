"""Finds a connection's own credentials in a reply."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

from common.json import dump_json
from gateway.masking.tokens import MASK
from specs.outbound.upstream import COOKIE_SAFE

_PLAIN = re.compile(r"[A-Za-z0-9_.-]+")  # no encoding changes these


class SecretMask:
    """Masks a connection's own secrets wherever a reply echoes them, plain or encoded."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {spelling for secret in secrets for spelling in spellings_of(secret)}
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._numbers = {spelling: MASK for spelling in spellings if spelling.isdigit()}
        self._as_bytes = [spelling.encode() for spelling in self._spellings]

    def found_in(self, value: Any) -> bool:
        """Tells whether a JSON value holds a secret, much faster than `in_value` would."""
        data = dump_json(value) if self._as_bytes else b""
        return any(spelling in data for spelling in self._as_bytes)

    def in_text(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, MASK)
        return text

    def in_value(self, value: Any) -> Any:
        return rewritten(value, self.in_text, self._numbers)


def rewritten(value: Any, rewrite: Callable[[str], str], numbers: Mapping[str, str]) -> Any:
    """Returns a JSON value with its texts and keys rewritten, and the whole numbers in `numbers` replaced."""
    if isinstance(value, dict):
        return {rewrite(name): rewritten(item, rewrite, numbers) for name, item in value.items()}
    if isinstance(value, list):
        return [rewritten(item, rewrite, numbers) for item in value]
    if isinstance(value, str):
        return rewrite(value)
    return numbers.get(str(value), value) if type(value) is int else value


def spellings_of(secret: str) -> set[str]:
    """Returns the ways in which a URL, a page or JSON may write a text."""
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
