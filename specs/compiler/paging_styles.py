"""Recognises the usual paging styles from a document, for a read that no rule describes."""

import json
import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from common.errors import SpecError
from specs.compiler.all_of import types_of
from specs.compiler.definition import Schema
from specs.compiler.documents import Document, mapping, sequence
from specs.compiler.envelopes import (
    CURSORS,
    LINKS,
    PAGE_NUMBERS,
    PAGE_SIZES,
    Envelope,
    Path,
    lists_in,
    may_describe_a_list,
    whole_number,
    word,
)
from specs.compiler.operation import Operation
from specs.compiler.paging import Paging

_SIZES = (*PAGE_SIZES, "pagelimit", "size", "rows", "take", "top", "count")
_OFFSETS = ("offset", "pageoffset", "skip", "startindex", "startat")
_CURSORS = ("cursor", "pagecursor", "pagetoken", *CURSORS, "after", "pageafter")
_FROM_ZERO = re.compile(
    r"\b(?:zero|0)[- ](?:based|indexed)|\b(?:start|begin|count)\w* (?:at|from|with) (?:0|zero)\b", re.I
)
_FROM_ONE = re.compile(
    r"\b(?:one|1)[- ](?:based|indexed)|\b(?:start|begin|count)\w* (?:at|from|with) (?:1|one)\b", re.I
)
_POSITION = re.compile(r"\b(?:index|position|offset|pagination|paging|(?:record|row|item) number)\b", re.I)
_DEEPEST = 7  # levels of a reply's schema that are read, counting unions
_MOST_SCHEMAS = 2_000  # read for one reply, as references can multiply a small document


def recognise_paging(operation: Operation, document: Document, reply: Any, headers: Iterable[str]) -> Paging | None:
    """Returns the rule that an operation's arguments and its reply's schema make certain, if any."""
    arguments = _Arguments(operation)
    size, cursor, page = arguments.number(_SIZES), arguments.text(_CURSORS), arguments.number(PAGE_NUMBERS)
    offset = arguments.number(_OFFSETS) or (arguments.number(["start"]) if word(size) == "rows" else "")
    start, end, last_id = arguments.number(["from"]), arguments.number(["to"]), arguments.text(["startingafter"])
    has_link = any(name.lower() == "link" for name in headers)
    if not (size or cursor or page or offset or (start and end) or last_id or has_link):
        return None
    sample = _Sampler(document).sample(reply)
    lists = lists_in(sample)
    if sample and not lists:
        return None
    items = next(iter(lists), ())
    rule = Paging(
        style="single",
        size=size,
        default_size=arguments.keyword(size, "default") or None,
        max_size=arguments.keyword(size, "maximum") or None,
        items=".".join(items) if len(lists) == 1 and not any("." in name for name in items) else "",
    )
    if len(lists) > 1:  # which of them is paged is not certain
        return rule if size else None
    envelope = Envelope(sample, items)
    backward = tuple(filter(None, [arguments.text(["before"]), arguments.text(["endingbefore"])]))
    if cursor and (field := envelope.find((*CURSORS, "cursor"), lambda value: type(value) in (str, int))[0]):
        return replace(rule, style="cursor", start=cursor, next=_expression(field), unless=backward)
    if last_id and items and "id" in mapping(next(iter(lists[items]), None)) and envelope.more() is not None:
        return replace(rule, style="cursor", start=last_id, next=f"{_expression(items)}[-1].id", unless=backward)
    linked = replace(rule, style="link", start=cursor) if has_link else None
    field, described = envelope.find(LINKS, _is_text)
    if field:
        if _is_address(field, described):
            linked = replace(rule, style="link", start=cursor, next=_expression(field))
        elif token := cursor or ("" if page else arguments.text(["page"])):
            return replace(rule, style="cursor", start=token, next=_expression(field), unless=backward)
    if linked and cursor:
        return linked
    if lists or size:
        counted = _counted(rule, arguments, page, offset, envelope) or _ranged(rule, arguments, start, end)
        if counted:
            return counted
    return linked or (rule if size else None)


class _Arguments:
    """An operation's query arguments and its body's fields, by their usual names."""

    def __init__(self, operation: Operation) -> None:
        self.schemas: dict[str, Schema] = operation.advertised.get("properties", {})
        names = {p.argument: p.name for p in operation.parameters if p.argument and p.location == "query"}
        names |= operation.body.fields if operation.body else {}
        # `criteria[pageSize]` is known by its last part, and `page[size]` by the whole.
        self._by_word = {word(name.replace("[", ".").rpartition(".")[2]): each for each, name in names.items()}
        self._by_word |= {word(name): each for each, name in names.items()}

    def number(self, words: Iterable[str]) -> str:
        """Returns the first of these that takes a number. Documents often declare one as text."""
        for name in (self._by_word[each] for each in words if each in self._by_word):
            types, described = self._types(name), self.description(name)
            if {"integer", "number"} & types or ("string" in types and not re.search("cursor|token", described, re.I)):
                return name
        return ""

    def text(self, words: Iterable[str]) -> str:
        return next((self._by_word[each] for each in words if each in self._by_word), "")

    def keyword(self, name: str, key: str) -> int | None:
        return whole_number(self.schemas.get(name, {}).get(key))

    def description(self, name: str) -> str:
        return str(self.schemas.get(name, {}).get("description", ""))

    def first(self, name: str) -> int | None:
        """Returns the number from which an argument counts, where the document says."""
        if _FROM_ZERO.search(described := self.description(name)):
            return 0
        if _FROM_ONE.search(described):
            return 1
        return next((n for key in ("default", "minimum") if (n := self.keyword(name, key)) in (0, 1)), None)

    def _types(self, name: str) -> set[str]:
        return set(types_of(self.schemas.get(name, {})))


def _counted(rule: Paging, arguments: _Arguments, page: str, offset: str, envelope: Envelope) -> Paging | None:
    if not (name := page or offset):
        return None
    if (first := arguments.first(name)) is None:
        if word(name).endswith("index"):  # these count from 0 as often as from 1
            return None
        # Spring, known by its `totalElements`, counts pages from 0.
        first = int(bool(page) and not envelope.find(["totalelements"], lambda _: True)[0])
    last = arguments.keyword(name, "maximum")
    return replace(rule, style="page" if page else "offset", start=name, first=first, max_start=last)


def _ranged(rule: Paging, arguments: _Arguments, start: str, end: str) -> Paging | None:
    """Returns a range rule, if `start` and `end` are positions in a list.

    `from` and `to` are also times and prices, so only their description makes them positions.
    """
    if not (start and end and _POSITION.search(arguments.description(start))):
        return None
    if (first := arguments.first(start)) is None:
        return None
    # An end that is wrongly taken as excluded costs at most one empty page; the reverse would lose pages.
    included = bool(re.search(r"\b(?:inclusive|included)\b", arguments.description(end), re.I))
    return Paging(style="range", start=start, end=end, first=first, end_included=included, items=rule.items)


class _Sampler:
    """Makes a value with the shape of a reply's envelope, in which text is replaced by what its schema says."""

    def __init__(self, document: Document) -> None:
        self.document, self.left = document, _MOST_SCHEMAS

    def sample(self, node: Any, depth: int = _DEEPEST) -> Any:
        self.left -= 1
        if depth < 0 or self.left < 0:
            return None
        schema = self._followed(node)
        kind, declared = str(schema.get("type")), mapping(schema.get("properties"))
        if "array" in kind or "items" in schema:
            return [dict.fromkeys(mapping(self._followed(schema.get("items")).get("properties")))]
        # The depth of 1 leaves room to find a field's type in a union.
        fields = {
            name: self.sample(each, depth - 1 if may_describe_a_list(name) else 1) if depth > 1 else None
            for name, each in declared.items()
        }
        for part in (each for key in ("allOf", "oneOf", "anyOf") for each in sequence(schema.get(key))):
            if isinstance(found := self.sample(part, depth - 1), dict):
                fields = found | fields
            elif found is not None and not fields:
                return found
        if "string" in kind:
            return " ".join(str(schema.get(key, "")) for key in ("format", "example", "description"))
        return fields or (True if "boolean" in kind else 0 if "integer" in kind or "number" in kind else None)

    def _followed(self, node: Any) -> dict[str, Any]:
        try:
            return self.document.follow(node)
        except SpecError:
            return {}


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_address(field: Path, described: str) -> bool:
    """Tells a link from a cursor, as a field named `next` or `next_page` may be either."""
    is_named_so = word(field[-1]) not in ("next", "nextpage") or word(field[0]) == "links"
    return is_named_so or bool(re.search(r"\b(?:ur[il]|link|https?)\b", described, re.I))


def _expression(path: Path) -> str:
    return ".".join(name if name.isascii() and name.isidentifier() else json.dumps(name) for name in path)
