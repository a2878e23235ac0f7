"""Tools as MCP clients see them."""

from typing import Any

from specs.compiler.operation import Operation
from specs.compiler.text import DESCRIPTION_LENGTH, shorten


def describe(api: str, name: str, operation: Operation) -> dict[str, Any]:
    read, route = operation.risk == "read", operation.route
    repeatable = read or route.method in ("PUT", "DELETE")
    deprecated = operation.deprecated and "deprecated" not in operation.description.lower()
    return {
        "name": name,
        "title": operation.title,
        "description": shorten(f"Deprecated. {operation.description}", DESCRIPTION_LENGTH)
        if deprecated
        else operation.description,
        "inputSchema": operation.advertised,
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
