"""Values and their changes, as the approval and undo pages show them."""

import json
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from specs.wire.replies import dump_json


def readable(value: Any) -> str:
    """Indented JSON. Characters that are invisible, or reorder the text around them, are spelt out."""
    text = msgspec.json.format(dump_json(value), indent=2).decode()
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)


def change_rows(changes: list[dict[str, Any]]) -> list[dict[str, str]]:
    def side(value: Any) -> str:
        return _("(empty)") if value is None else readable(value)

    return [
        {
            "field": readable(change["field"])[1:-1],
            "before": side(change["before"]),
            "after": _("(worked out from the others)") if change.get("derived") else side(change["after"]),
        }
        for change in changes
    ]
