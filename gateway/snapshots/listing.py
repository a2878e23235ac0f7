"""Describes tools as MCP clients see them."""

from typing import Any

from specs.compiler.definition import Definition, Schema
from specs.compiler.text import DESCRIPTION_LENGTH, shorten

_SELECT = {"_select": {"type": "string", "description": "JMESPath to narrow the reply."}}
_ALL = {"_all": {"type": "boolean", "description": "True gets every page."}}
_PREVIEW = {"_preview": {"type": "boolean", "description": "True shows the request and changes nothing."}}
_CLEAR = {"_clear": {"type": "array", "items": {"type": "string"}, "description": "Fields to empty."}}
_MERGES = "Give only what changes: the rest keeps its stored value, also where you send null."
_REPLACES = "Warning: this PUT replaces the whole record, so fields that you leave out may be erased."


def describe(api: str, name: str, definition: Definition) -> dict[str, Any]:
    listed = {
        "name": name,
        "title": definition.title,
        "description": _description(definition),
        "inputSchema": input_schema(definition),
        "annotations": {
            "readOnlyHint": definition.risk == "read",
            "destructiveHint": definition.risk == "destructive",
            "idempotentHint": definition.is_idempotent,
            "openWorldHint": True if definition.open_world is None else definition.open_world,
        },
    }
    return listed | ({"_meta": {"portaria/operation": {"api": api, **origin}}} if (origin := definition.origin) else {})


def input_schema(definition: Definition) -> Schema:
    """Returns a tool's advertised schema with the gateway's own arguments added."""
    schema = definition.advertised
    own = _SELECT | (_ALL if definition.has_pages else {}) if definition.risk == "read" else _PREVIEW
    if fields := definition.merged_arguments:
        properties = {name: _optional(each) if name in fields else each for name, each in schema["properties"].items()}
        required = [name for name in schema.get("required", []) if name not in fields]
        return schema | {"properties": properties | own | _CLEAR, "required": required}
    return schema | {"properties": schema["properties"] | own}


def _description(definition: Definition) -> str:
    text = definition.description
    if definition.deprecated and "deprecated" not in text.lower():
        text = f"Deprecated. {text}"
    if definition.merged_arguments is not None:
        note = _MERGES
    else:
        note = _REPLACES if definition.replaces_record and "replaces" not in text.lower() else ""
    if definition.risk == "write" and (risky := [rule.field for rule in definition.destructive_fields]):
        note = f"{note} A change to {shorten(', '.join(risky), 200)} may need approval.".lstrip()
    return f"{shorten(text, DESCRIPTION_LENGTH - len(note) - 1)} {note}" if note else shorten(text, DESCRIPTION_LENGTH)


def _optional(field: Schema) -> Schema:
    """Returns a field's schema for a merged update: nothing is required, has a default, or is cleared by null."""
    shown = {key: value for key, value in field.items() if key not in ("required", "default", "description")}
    description = field.get("description", "").replace("Required with any body field.", "").removesuffix("Nullable.")
    if description := description.strip():
        shown["description"] = description
    if "properties" in field:
        shown["properties"] = {name: _optional(each) for name, each in field["properties"].items()}
    return shown
