"""Shapes an upstream's reply into the text that an agent reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from gateway.calls.cutting import Cut, Cutter, as_json
from gateway.calls.masking import Masker
from gateway.calls.outcomes import Result, with_notes
from gateway.calls.selecting import Selection
from gateway.models import Outcome
from specs.compiler.operation import Operation
from specs.outbound.client import Reply
from specs.outbound.retries import retry_after
from specs.wire.replies import Content

UNKNOWN_OUTCOME = (
    "The outcome is unknown: the write may or may not have happened. Check with a read before repeating it."
)
_PARTLY_DONE = (
    "Failed entries: {:,}. Any others may have been applied, so do not repeat the whole write: "
    "check with a read, and send only those that failed."
)
_LOSSY = "Part of the reply was not valid text, and is shown as \ufffd. Do not write those values back."
_PAGING_HEADERS = ("Link", "X-Total-Count")
_READ_LESS = "Call again with _select to pick fields or a slice{}, or with the tool's filter or paging arguments."
_CUT_NOTE_ROOM = 600  # characters; `_cut_note` is never longer
_ERROR_ROOM = 4_000
_PHRASES = {status.value: f" {status.phrase}" for status in HTTPStatus}


@dataclass(frozen=True)
class View:
    """What one caller may see of one call's reply."""

    masker: Masker
    paging_headers: tuple[str, ...]
    characters: int
    selection: Selection | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)  # the call's own, once checked


def succeeded(reply: Reply, operation: Operation) -> bool:
    """Tells whether the upstream did all that the call asked."""
    if reply.ok:
        return not _reported_failure(reply, operation)
    # After a write, 303 says where its result is, and 304 that the record was already as asked.
    return reply.status in (303, 304) and operation.risk != "read"


def _reported_failure(reply: Reply, operation: Operation) -> Any:
    """Returns what `fails_when` finds in a 2xx reply: a list of a batch's failed entries, or any other true value."""
    if not operation.fails_when or (content := reply.read()).kind != "json":
        return None
    try:
        return jmespath.search(operation.fails_when, content.value)
    except (JMESPathError, TypeError):  # the reply has another shape than the one that reports a failure
        return None


def shape(reply: Reply, operation: Operation, view: View) -> Result:
    content = reply.read()
    if succeeded(reply, operation):
        notes = _header_notes(reply, view)
        if content.lossy:
            notes.append(_LOSSY)
        body = _body(content, reply, view, view.characters, notes, _READ_LESS if operation.risk == "read" else "")
        return Result(with_notes(body or f"Done: status {reply.status}, with no content.", notes))
    outcome, advice = _failure(reply, operation, view)
    phrase = ", but its reply reports a failure" if reply.ok else _PHRASES.get(reply.status, "")
    status, notes = f"The upstream answered {reply.status}{phrase}", [*filter(None, [advice])]
    room = min(_ERROR_ROOM, view.characters) - len(status) - 2
    body = _body(content, reply, replace(view, selection=None), room, notes, "")
    return Result(with_notes(f"{status}: {body}" if body else f"{status}.", notes), outcome, status)


def _body(content: Content, reply: Reply, view: View, room: int, notes: list[str], advice: str) -> str:
    """The body and `notes`, which it may add to, fit in `room` together."""
    if content.kind == "empty":
        return ""
    media_type = view.masker.secrets.in_text(reply.headers.get("content-type", "unknown type"))[:100]
    described = f"{media_type}, {len(reply.content):,} bytes"
    if content.kind == "binary":
        return f"The reply is binary ({described}), and is not shown."
    if content.kind == "json":
        try:
            value = _selected(view.masker.value(content.value, notes), view.selection, notes)
            return _fitted_json(value, room, notes, advice)
        except RecursionError:
            return f"The reply ({described}) is not shown: it nests too deeply."
    if view.masker.has_hidden_field(content.value):
        return f"The reply ({described}) is not shown: it has fields that must be masked, and is not valid JSON."
    if view.selection:
        notes.append("The reply is not JSON, so _select was not applied.")
    text = view.masker.text(content.value, notes)
    if len(text) <= (room := room - _length(notes)):
        return text
    kept = room - _CUT_NOTE_ROOM
    advice = "Ask for less with the tool's own arguments." if advice else ""
    notes.insert(0, _cut_note([Cut("", "characters", kept, len(text))], advice))
    return text[:kept]


def _selected(value: Any, selection: Selection | None, notes: list[str]) -> Any:
    if selection is None:
        return value
    if (selected := selection.apply(value)) in (None, []) and value:
        outline = f" The reply is {_outline(value)}." if isinstance(value, list | dict) else ""
        notes.append(f"_select matched nothing.{outline}")
    return selected


def _outline(value: list[Any] | dict[str, Any]) -> str:
    first = value[0] if isinstance(value, list) else value
    names = ", ".join(first)[:300] if isinstance(first, dict) else ""
    if isinstance(value, dict):
        return f"an object with: {names}"
    return f"a list of objects with: {names}" if names else "a list"


def _fitted_json(value: Any, room: int, notes: list[str], advice: str) -> str:
    if len(text := as_json(value)) <= (room := room - _length(notes)):
        return text
    cutter = Cutter()
    text = as_json(cutter.fit(value, room - _CUT_NOTE_ROOM))
    rest = next((f"{cut.path}[{cut.kept}:]" for cut in cutter.cuts if cut.unit == "items" and len(cut.path) < 60), "")
    notes.insert(0, _cut_note(cutter.cuts, advice.format(f" (the rest of the list is `{rest}`)" if rest else "")))
    return text


def _length(notes: list[str]) -> int:
    return sum(len(note) + 1 for note in notes)


def _cut_note(cuts: list[Cut], advice: str) -> str:
    parts = [
        f"{cut.kept:,} of {cut.total:,} {cut.unit}" + (f" of {cut.path[:80]}" if cut.path else "") for cut in cuts[:3]
    ]
    return f"Cut to fit: showing {'; '.join(parts)}. {advice}".rstrip()


def _header_notes(reply: Reply, view: View) -> list[str]:
    names = {name.lower(): name for name in (*_PAGING_HEADERS, *view.paging_headers, "Location")}
    notes: list[str] = []
    for key, name in names.items():
        if key in reply.headers:
            note = view.masker.text(f"{name}: {reply.headers[key]}", [])
            # Whole or not at all: part of a cursor or link would lead to a wrong page.
            for each in (note, f"{name}: too long to show"):
                if _length([*notes, each]) <= view.characters // 3:
                    notes.append(each)
                    break
    return notes


def _failure(reply: Reply, operation: Operation, view: View) -> tuple[Outcome, str]:
    if reply.ok and operation.risk != "read" and isinstance(failed := _reported_failure(reply, operation), list):
        return Outcome.UNKNOWN, _PARTLY_DONE.format(len(failed))
    if reply.status == 401:
        return Outcome.REJECTED, "The store's credentials were not accepted. Its staff must check them in Portaria."
    if reply.status == 403 and operation.permissions:
        needed = "; or ".join(operation.permissions[:4])[:400]
        return (
            Outcome.UPSTREAM_ERROR,
            f"The store's credentials may lack the upstream permission that this needs: {needed}.",
        )
    if reply.status >= 500 and operation.risk != "read":
        return Outcome.UNKNOWN, UNKNOWN_OUTCOME
    if 300 <= reply.status < 400 and "location" in reply.headers:
        place = view.masker.text(reply.headers["location"], []).partition("?")[0][:200]
        advice = f"The redirect to {place} was not followed."
        if operation.risk != "read" and reply.status < 307:
            return Outcome.UNKNOWN, f"{advice} {UNKNOWN_OUTCOME}"
        return Outcome.UPSTREAM_ERROR, advice
    if wait := retry_after(reply):
        return Outcome.UPSTREAM_ERROR, f"Try again in {wait:,.0f} s."
    return Outcome.UPSTREAM_ERROR, ""
