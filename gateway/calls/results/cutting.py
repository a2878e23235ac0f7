"""Shortens a JSON value to a number of characters, keeping it valid and its small parts whole."""

from dataclasses import dataclass, field
from typing import Any

from common.json import json_text

_SMALLEST_SHARE = 300  # characters; below this, fewer whole fields say more than many stubs


@dataclass
class Cut:
    path: str  # in JMESPath, and empty for the whole reply
    unit: str  # items, fields or characters
    kept: int
    total: int


@dataclass
class Cutter:
    cuts: list[Cut] = field(default_factory=list)

    def fit(self, value: Any, room: int, path: str = "") -> Any:
        if len(json_text(value)) <= room:
            return value
        if isinstance(value, list):
            return self._list(value, room, path)
        if isinstance(value, dict):
            return self._object(value, room, path)
        text = value if isinstance(value, str) else json_text(value)
        kept = text[:room]
        while (excess := len(json_text(kept)) + 1 - room) > 0 and kept:
            kept = kept[: -max(1, excess // 6)]  # an escape takes up to six characters
        self.cuts.append(Cut(path, "characters", len(kept), len(text)))
        return kept + "…"

    def _list(self, items: list[Any], room: int, path: str) -> list[Any]:
        kept, left = 0, room - 1
        while (left := left - len(json_text(items[kept])) - 1) >= 0:
            kept += 1
        shown = kept or int(room > _SMALLEST_SHARE // 2)
        if shown < len(items):
            self.cuts.append(Cut(path, "items", shown, len(items)))
        return items[:kept] if kept or not shown else [self.fit(items[0], room - 2, f"{path}[0]")]

    def _object(self, fields: dict[str, Any], room: int, path: str) -> dict[str, Any]:
        """Returns an object whose small fields, such as totals, stay whole. The large ones share what room is left."""
        sizes = {name: len(json_text(value)) for name, value in fields.items()}
        names, left, reserved = [], room - 1, 0
        for name in fields:
            label, least = len(json_text(name)) + 2, min(sizes[name], _SMALLEST_SHARE)
            if reserved + least + label <= left:
                names.append(name)
                left, reserved = left - label, reserved + least
        if len(names) < len(fields):
            self.cuts.append(Cut(path, "fields", len(names), len(fields)))
        fitted = {}
        for done, name in enumerate(sorted(names, key=sizes.__getitem__)):
            step = name if name.isidentifier() and name.isascii() else json_text(name)
            fitted[name] = self.fit(fields[name], left // (len(names) - done), f"{path}.{step}".removeprefix("."))
            left -= len(json_text(fitted[name]))
        return {name: fitted[name] for name in names}
