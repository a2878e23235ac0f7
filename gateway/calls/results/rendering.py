"""Turns a reply's body into text that fits: masked, narrowed and cut, with notes on what is missing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from common.errors import ArgumentError
from common.network.client import Reply
from gateway.calls.results import scrolling
from gateway.calls.results.cutting import Cut, Cutter, as_json
from gateway.calls.results.page_notes import page_note
from gateway.calls.results.selecting import Selection
from gateway.calls.results.unmatched import Findings
from gateway.masking import Masker
from specs.compiler.operation import Operation
from specs.wire.pages import read_page

_LOSSY = "Part of the reply was not valid text, and is shown as \ufffd. Do not write those values back."
_AS_TABLE = "The list is shown whole, as columns and rows, to fit: this page cannot be read again."
_NOT_SELECTED = "So the page is shown without _select, as it cannot be read again."
_PAGING_HEADERS = ("Link", "X-Total-Count")
_READ_LESS = "Call again with _select to pick fields or a slice{}, or with the tool's filter or paging arguments."
_CUT_NOTE_ROOM = 600  # characters; the note on a cut is never longer
_LEAST_ROOM = 5  # characters of JSON


@dataclass(frozen=True)
class Audience:
    """What one caller may see of one call's reply."""

    masker: Masker
    paging_headers: tuple[str, ...]
    characters: int
    selection: Selection | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)  # the call's own, once checked


@dataclass
class ReplyText:
    """A reply's body, masked and cut so that it fits in `characters` together with its notes."""

    reply: Reply
    operation: Operation
    audience: Audience
    characters: int
    notes: list[str] = field(default_factory=list)

    def body(self) -> str:
        content, masker = self.reply.read(), self.audience.masker
        if content.lossy:
            self.notes.append(_LOSSY)
        if content.kind == "json":
            try:
                return self._json(masker.value(content.value, self.notes))
            except RecursionError:
                return f"The reply ({self._described()}) is not shown: it nests too deeply."
        if content.kind == "empty":
            return self._text("")
        if content.kind == "binary":
            return self._text(f"The reply is binary ({self._described()}), and is not shown.")
        if masker.has_hidden_field(content.value):
            reason = "it has fields that must be masked, and is not valid JSON"
            return self._text(f"The reply ({self._described()}) is not shown: {reason}.")
        return self._text(masker.text(content.value, self.notes))

    @property
    def _room(self) -> int:
        return self.characters - _length(self.notes)

    def _described(self) -> str:
        media_type = self.audience.masker.secrets.in_text(self.reply.headers.get("content-type", "unknown type"))[:100]
        return f"{media_type}, {len(self.reply.content):,} bytes"

    def _text(self, text: str) -> str:
        if len(text) <= self._room:
            return text
        kept = max(self._room - _CUT_NOTE_ROOM, 0)
        self._note_cuts([Cut("", "characters", kept, len(text))])
        return text[:kept]

    def _json(self, value: Any) -> str:
        if len(text := as_json(value)) <= self._room:
            return text
        cutter = Cutter()
        text = as_json(cutter.fit(value, max(self._room - _CUT_NOTE_ROOM, _LEAST_ROOM)))
        self._note_cuts(cutter.cuts)
        return text

    def _note_cuts(self, cuts: list[Cut]) -> None:
        parts = [
            f"{cut.kept:,} of {cut.total:,} {cut.unit}" + (f" of {cut.path[:80]}" if cut.path else "")
            for cut in cuts[:3]
        ]
        advice = self._cut_advice(cuts)
        self.notes.insert(0, f"Cut to fit: showing {'; '.join(parts)}. {advice}".rstrip())

    def _cut_advice(self, cuts: list[Cut]) -> str:
        return ""


@dataclass
class SuccessText(ReplyText):
    """Also applies `_select`, and says what is missing from the reply and how to get it."""

    page_note: str = ""
    is_json: bool = False
    is_selected: bool = False

    def _text(self, text: str) -> str:
        if text and self.audience.selection:
            self.notes.append("The reply is not JSON, so _select was not applied.")
        self._note_page(text or None)
        self._note_headers()
        return super()._text(text)

    def _json(self, value: Any) -> str:
        self.is_json = True
        self._note_page(value)  # from the masked value, so that a cursor reveals nothing
        if self.audience.selection:
            value = self._selected(value, self.audience.selection)
        self._note_headers()
        table = scrolling.as_table(value) if self._is_last_chance and len(as_json(value)) > self._room else None
        if table and len(text := as_json(table)) < self._room - len(_AS_TABLE):
            self.notes.insert(0, _AS_TABLE)
            return text
        return super()._json(value)

    @property
    def _is_last_chance(self) -> bool:
        """Tells whether the page cannot be had again."""
        return scrolling.is_under_way(self.operation, self.audience.arguments)

    def _selected(self, value: Any, selection: Selection) -> Any:
        findings = Findings()
        try:
            selected = selection.apply(value, findings)
        except ArgumentError as error:
            if not self._is_last_chance:
                raise
            self.notes += [str(error), _NOT_SELECTED]
            return value
        self.notes += (found := findings.notes())
        if findings.has_unknown_field and self._is_last_chance and len(as_json(value)) < self._room - _CUT_NOTE_ROOM:
            self.notes.append(_NOT_SELECTED)
            return value
        if selected in (None, []) and value and not found:
            outline = f" The reply is {_outline(value)}." if isinstance(value, list | dict) else ""
            self.notes.append(f"_select matched nothing.{outline}")
        self.is_selected = True
        return selected

    def _note_page(self, value: Any) -> None:
        operation, audience, reply = self.operation, self.audience, self.reply
        if operation.risk == "read" or operation.paging:
            page = read_page(operation, audience.arguments, value, reply.headers, reply.status)
            hide = partial(audience.masker.text, notes=[])
            self.page_note = page_note(page, operation, audience.arguments, hide, audience.characters // 6)
            self.notes += filter(None, [self.page_note])

    def _note_headers(self) -> None:
        names = {name.lower(): name for name in (*_PAGING_HEADERS, *self.audience.paging_headers, "Location")}
        for key, name in names.items():
            if key in self.reply.headers:
                note = self.audience.masker.text(f"{name}: {self.reply.headers[key]}", [])
                # Whole or not at all: part of a cursor or link would lead to a wrong page.
                for each in (note, f"{name}: too long to show"):
                    if _length([*self.notes, each]) <= self.characters // 3:
                        self.notes.append(each)
                        break

    def _cut_advice(self, cuts: list[Cut]) -> str:
        if self.operation.risk != "read":
            return ""
        listed = next((cut for cut in cuts if cut.unit == "items" and len(cut.path) < 60), None)
        if scrolling.is_scroll(self.operation):
            if self.page_note:
                self.notes.remove(self.page_note)  # its next page comes after what was cut
            return scrolling.cut_advice(self.operation, self.audience.arguments, listed.kept if listed else None)
        if not self.is_json:
            return "Ask for less with the tool's own arguments."
        if listed is None:
            return _READ_LESS.format("")
        rest = f"{listed.path}[{listed.kept}:]"
        if self.is_selected:
            return _READ_LESS.format(f" (for the rest of the list, add `| {rest}` to it)")
        return _READ_LESS.format(f" (the rest of the list is `{rest}`)")


def _outline(value: list[Any] | dict[str, Any]) -> str:
    first = value[0] if isinstance(value, list) else value
    names = ", ".join(first)[:300] if isinstance(first, dict) else ""
    if isinstance(value, dict):
        return f"an object with: {names}"
    return f"a list of objects with: {names}" if names else "a list"


def _length(notes: list[str]) -> int:
    return sum(len(note) + 1 for note in notes)
