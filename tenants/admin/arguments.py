"""A tool's arguments in plain words."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from specs.compiler.definition import Schema
from specs.compiler.values import as_text


@dataclass(frozen=True)
class Argument:
    name: str
    kind: str
    required: bool
    description: str
    limits: str
    parts: list["Argument"]


def arguments_of(schema: Schema) -> list[Argument]:
    """Returns the fields of an advertised schema, or of a list's items, with the required ones first."""
    required = schema.get("required", [])
    found = [
        Argument(
            name, kind_of(each), name in required, each.get("description", ""), limits_of(each), arguments_of(each)
        )
        for name, each in schema.get("properties", {}).items()
    ]
    for inner in [*schema.get("anyOf", []), *([schema["items"]] if "items" in schema else [])]:
        found += [argument for argument in arguments_of(inner) if argument not in found]
    return sorted(found, key=lambda argument: not argument.required)


def kind_of(schema: Schema) -> str:
    if schema.get("type") == "array":
        return _("list (each item: %(kind)s)") % {"kind": kind_of(schema.get("items", {}))}
    if "type" not in schema and "anyOf" in schema:
        return f" {_('or')} ".join(dict.fromkeys(map(kind_of, schema["anyOf"])))
    formats = {"date": _("date"), "date-time": _("date and time"), "email": _("email address")}
    kinds = {
        "string": formats.get(schema.get("format", ""), _("text")),
        "integer": _("whole number"),
        "number": _("number"),
        "boolean": _("yes or no"),
        "object": _("group of fields"),
    }
    return kinds.get(schema.get("type", ""), _("any value"))


def limits_of(schema: Schema) -> str:
    wording = {
        "minimum": _("At least %(value)s."),
        "maximum": _("At most %(value)s."),
        "exclusiveMinimum": _("More than %(value)s."),
        "exclusiveMaximum": _("Less than %(value)s."),
        "maxLength": _("Most characters: %(value)s."),
        "maxItems": _("Most items: %(value)s."),
        "default": _("Default: %(value)s."),
    }
    texts = [text % {"value": as_text(schema[key])} for key, text in wording.items() if key in schema]
    if choices := schema.get("enum") or schema.get("items", {}).get("enum"):
        texts.insert(0, _("One of: %(values)s.") % {"values": ", ".join(map(as_text, choices))})
    return " ".join(texts)
