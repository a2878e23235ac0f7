"""Tells whether text that cannot be masked field by field, such as XML or CSV, has a field that must be hidden."""

import re

from gateway.masking.names import Hide
from gateway.masking.places import Place

_NAME = r"[^\W\d][\w.-]{0,60}+"
_PAIR = re.compile(rf"""["'](?:name|key)\\*+["']\s*+:\s*+\\*+["']({_NAME})|\s(?:name|key)=["']({_NAME})""", re.I)
_FIELD = re.compile(
    rf"""["']({_NAME})\\*+["']\s*+[:=]"""  # JSON, whole or not
    rf"|<(?:\w{{1,30}}:)?({_NAME})(?=[\s>])"  # an XML element
    rf"""|\s({_NAME})=["']"""  # its attribute
    rf"|(?:\A|&)({_NAME})="  # a form
)
_COLUMN = re.compile(r"""\s*["']?([^\W\d][\w .-]{0,60}?)["']?\s*""")
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.I)
_MOST_NAMES = 500  # text with more is not worth telling apart


def has_hidden_field(text: str, place: Place) -> bool:
    """Tells whether the text seems to name a hidden field. Nesting is not read: any name may be any other's parent."""
    names = {match[match.lastindex or 0] for pattern in (_FIELD, _PAIR) for match in pattern.finditer(text)}
    names |= _columns(text)
    if len(names) > _MOST_NAMES:
        return True
    # A web page's `<address>` and `<input name="email">` are no one's data, and an error page is worth reading.
    by_name = not _PAGE.match(text)
    seen, pending = {place.context}, [place]
    for parent in pending:
        for child in map(parent.__getitem__, names):
            if child.is_secret or child.is_marked or (by_name and child.hide is Hide.ALWAYS):
                return True
            if child.context not in seen:
                seen.add(child.context)
                pending.append(child)
    return False


def _columns(text: str) -> set[str]:
    """Returns the names in a table's first line. A sentence with commas has no second line like it."""
    header, _, rest = text[:20_000].partition("\n")
    cells = re.split("[,;\t]", header)
    is_table = bool(rest.strip()) and (len(cells) == 1 or any(mark in rest for mark in ",;\t"))
    names = {match[1] for cell in cells if is_table and (match := _COLUMN.fullmatch(cell))}
    return {name for name in names if len(cells) > 1 or " " not in name}
