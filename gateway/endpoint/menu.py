"""What a caller is shown of a tenant: which tools are listed, and the server's instructions."""

from collections import Counter
from typing import Any
from weakref import WeakKeyDictionary

from gateway.endpoint.builtins import BUILT_INS
from gateway.snapshots.listing import describe
from gateway.snapshots.store import Snapshot
from specs.catalog.tools import ServedTool
from specs.compiler.text import shorten
from specs.compiler.values import to_json
from tenants.models import Tenant

MOST_LISTED = 50  # tools, under `auto`
_AREAS_LENGTH = 700
_encoded: WeakKeyDictionary[ServedTool, bytes] = WeakKeyDictionary()


def searches(tenant: Snapshot) -> bool:
    if tenant.listing == Tenant.Listing.AUTO:
        return sum(len(api.offered) for api in tenant.apis.values()) > MOST_LISTED
    return tenant.listing == Tenant.Listing.SEARCH


def listed_json(tenant: Snapshot, *, every_tool: bool = False) -> bytes:
    """A JSON array of tools. Each is encoded once, for all tenants. With `every_tool`, just the offered ones."""
    tools = tenant.tools()
    built_in = [] if every_tool else _built_ins(tenant, tools)
    if searches(tenant) and not every_tool:
        pinned = {name for api in tenant.apis.values() for name in api.catalog.select(tenant.pinned, granting=False)}
        tools = [tool for tool in tools if tool.name in pinned]
    return b"[" + b",".join([*map(_json_of, tools), *map(to_json, built_in)]) + b"]"


def instructions(tenant: Snapshot) -> str:
    tools = tenant.tools()
    lines = [f"These tools act on the live store {tenant.name}."]
    locale = {"Time zone": tenant.time_zone, "Currency": tenant.currency}
    if facts := [f"{label}: {value}." for label, value in locale.items() if value]:
        lines.append(" ".join(facts))
    if areas := Counter(tool.operation.area.removesuffix(" API") for tool in tools):
        lines.append(shorten(f"API areas: {', '.join(area for area, _ in areas.most_common())}.", _AREAS_LENGTH))
    if searches(tenant):
        lines.append(
            f"Find one of the {len(tools):,} tools with search_tools, then use call_read_tool or call_write_tool."
        )
    if _may_hold(tenant, tools):
        lines.append("Some writes wait for a person's approval; check_approval tells their outcome.")
    return "\n".join(lines)


def _built_ins(tenant: Snapshot, tools: list[ServedTool]) -> list[dict[str, Any]]:
    search = searches(tenant)
    wanted = {
        "search_tools": search,
        "describe_tool": search or any("deep" in tool.operation.awkward for tool in tools),
        "call_read_tool": search,
        "call_write_tool": search,
        "check_approval": _may_hold(tenant, tools),
    }
    return [BUILT_INS[name] for name, listed in wanted.items() if listed]


def _may_hold(tenant: Snapshot, tools: list[ServedTool]) -> bool:
    """Tells whether any call could wait. An ordinary write does if it repeats another, or by one of its fields."""
    if tenant.writes == Tenant.Writes.DENY:
        return False
    writes = (tool.operation for tool in tools if tool.operation.risk != "read")
    return any(tenant.writes != Tenant.Writes.ALLOW or operation.money for operation in writes)


def _json_of(tool: ServedTool) -> bytes:
    if tool not in _encoded:
        _encoded[tool] = to_json(describe(tool.api, tool.name, tool.operation))
    return _encoded[tool]
