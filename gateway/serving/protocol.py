"""The MCP server. The router has authenticated each request before it gets here."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.caching import CacheHint
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from gateway.models import Outcome
from gateway.serving.listing import describe
from gateway.serving.runtime import Runtime
from gateway.serving.snapshots import Caller, Snapshot

VISIT = "portaria.visit"  # its key in the ASGI scope
_LIST_MILLISECONDS = 2_000  # as long as a change may take to go live


@dataclass(frozen=True)
class Visit:
    runtime: Runtime
    tenant: Snapshot
    caller: Caller

    def tools(self) -> list[dict[str, Any]]:
        return [describe(tool.api, tool.name, tool.operation) for tool in self.tenant.tools]


def build_server() -> Server[Any]:
    return Server(
        "portaria",
        version=version("portaria"),
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        get_tool_input_schema=lambda name: None,  # no advertised schema has `x-mcp-header`
        cache_hints={"tools/list": CacheHint(ttl_ms=_LIST_MILLISECONDS, scope="private")},
    )


def _visit(context: ServerRequestContext[Any]) -> Visit:
    assert context.request
    return context.request.scope[VISIT]


async def _list_tools(
    context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult.model_validate({"tools": _visit(context).tools()})


async def _call_tool(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
    visit = _visit(context)
    result = await visit.runtime.call(visit.tenant, visit.caller, params.name, params.arguments or {})
    if result.outcome == Outcome.NOT_OFFERED:
        raise MCPError(code=types.INVALID_PARAMS, message=result.blocks[0])
    return types.CallToolResult(
        content=[types.TextContent(text=text) for text in result.blocks], is_error=result.is_error
    )
