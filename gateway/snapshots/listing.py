"""Tools as MCP clients see them."""

from typing import Any

from specs.compiler.operation import Operation, Schema
from specs.compiler.text import DESCRIPTION_LENGTH, shorten

_SELECT = {"_select": {"type": "string", "description": "JMESPath to narrow the reply."}}
_PREVIEW = {"_preview": {"type": "boolean", "description": "True shows the request and changes nothing."}}
_CLEAR = {"_clear": {"type": "array", "items": {"type": "string"}, "description": "Fields to empty."}}
_MERGES = "Give only what changes: the rest keeps its stored value, also where you send null."
_REPLACES = "Warning: this PUT replaces the whole record, so fields that you leave out may be erased."


def describe(api: str, name: str, operation: Operation) -> dict[str, Any]:
    read, route = operation.risk == "read", operation.route
    repeatable = read or route.method in ("PUT", "DELETE")
    return {
        "name": name,
        "title": operation.title,
        "description": _description(operation),
        "inputSchema": input_schema(operation),
        "annotations": {
            "readOnlyHint": read,
            "destructiveHint": operation.risk == "destructive",
            "idempotentHint": repeatable if operation.idempotent is None else operation.idempotent,
            "openWorldHint": True if operation.open_world is None else operation.open_world,
        },
        "_meta": {
            "portaria/operation": {"api": api, "document": route.document, "method": route.method, "path": route.path}
        },
    }


def input_schema(operation: Operation) -> Schema:
    """The advertised schema with the gateway's own arguments."""
    schema = operation.advertised
    own = _SELECT if operation.risk == "read" else _PREVIEW
    if operation.usable_merge and operation.body and (fields := operation.body.fields):
        properties = {name: _optional(each) if name in fields else each for name, each in schema["properties"].items()}
        required = [name for name in schema.get("required", []) if name not in fields]
        return schema | {"properties": properties | own | _CLEAR, "required": required}
    return schema | {"properties": schema["properties"] | own}


def _description(operation: Operation) -> str:
    text = operation.description
    if operation.deprecated and "deprecated" not in text.lower():
        text = f"Deprecated. {text}"
    if operation.usable_merge:
        note = _MERGES
    else:
        is_bare_put = operation.route.method == "PUT" and operation.body and operation.risk != "read"
        note = _REPLACES if is_bare_put and "replaces" not in text.lower() else ""
    if operation.risk == "write" and (risky := [rule.field for rule in operation.destructive_fields]):
        note = f"{note} A change to {shorten(', '.join(risky), 200)} may need approval.".lstrip()
    return f"{shorten(text, DESCRIPTION_LENGTH - len(note) - 1)} {note}" if note else shorten(text, DESCRIPTION_LENGTH)


def _optional(field: Schema) -> Schema:
    """A field of a merged update: nothing in it is required, has a default, or is cleared by null."""
    shown = {key: value for key, value in field.items() if key not in ("required", "default", "description")}
    description = field.get("description", "").replace("Required with any body field.", "").removesuffix("Nullable.")
    if description := description.strip():
        shown["description"] = description
    if "properties" in field:
        shown["properties"] = {name: _optional(each) for name, each in field["properties"].items()}
    return shown
