"""Values and their changes, as the approval and undo pages show them."""

import json
from itertools import zip_longest
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from common.json import dump_json
from gateway.calls.writes.stored import Shown
from gateway.masking import holds_mask


def readable(value: Any) -> str:
    """Returns a value as indented JSON, escaping characters that are invisible or reorder the text around them."""
    text = msgspec.json.format(dump_json(value), indent=2).decode()
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)


def change_rows(shown: Shown | None) -> list[dict[str, str]]:
    changes = [msgspec.structs.asdict(each) for each in (shown.changes if shown else None) or []]

    def side(value: Any) -> str:
        return _("(empty)") if value is None else readable(value)

    return [
        {
            "field": readable(change["field"])[1:-1],
            "before": side(change["before"]),
            "after": _("(worked out from the others)") if change.get("derived") else side(change["after"]),
        }
        for whole in changes
        for change in _by_entry(whole)
    ]


def _by_entry(change: dict[str, Any]) -> list[dict[str, Any]]:
    """Splits a change to a list of objects by entry, so that one changed price does not hide among fifty."""
    before, after = change["before"], change["after"]
    if not all(isinstance(side, list) and all(isinstance(each, dict) for each in side) for side in (before, after)):
        return [change]
    entries = [
        {"field": f"{change['field']} #{number}", "before": old, "after": new}
        for number, (old, new) in enumerate(zip_longest(before, after), 1)
    ]
    return [entry for entry in entries if entry["before"] != entry["after"] or holds_mask(entry)] or [change]
