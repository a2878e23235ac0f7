"""The tool listing and the server instructions that a store's callers get."""

from collections import Counter
from datetime import datetime
from weakref import WeakKeyDictionary

from common.json import dump_json
from gateway.endpoint.builtins import BUILT_INS
from gateway.snapshots.listing import describe
from gateway.snapshots.store import Snapshot
from specs.catalog.tools import ServedTool
from specs.compiler.text import shorten

_AREAS_LENGTH = 700
_encoded: WeakKeyDictionary[ServedTool, bytes] = WeakKeyDictionary()


def listed_json(tenant: Snapshot, *, every_tool: bool = False) -> bytes:
    """Returns a store's listing as a JSON array, encoding each tool once for all stores.

    With `every_tool`, it has all the offered tools and no built-in ones.
    """
    tools = tenant.tools()
    built_in = [] if every_tool else [tool.described() for tool in BUILT_INS.values() if tool.is_listed(tenant)]
    if tenant.searches and not every_tool:
        pinned = {name for api in tenant.apis.values() for name in api.catalog.select(tenant.pinned, granting=False)}
        tools = [tool for tool in tools if tool.name in pinned]
    return b"[" + b",".join([*map(_json_of, tools), *map(dump_json, built_in)]) + b"]"


def instructions(tenant: Snapshot) -> str:
    tools = tenant.tools()
    lines = [f"These tools act on the live store {tenant.name}."]
    locale = {"Time zone": tenant.time_zone, "Currency": tenant.currency}
    if facts := [f"{label}: {value}." for label, value in locale.items() if value]:
        lines.append(" ".join(facts))
    lines.append(f"Today is {datetime.now(tenant.zone):%A %Y-%m-%d} there (UTC{datetime.now(tenant.zone):%z}).")
    if areas := Counter(tool.definition.area.removesuffix(" API") for tool in tools):
        lines.append(shorten(f"API areas: {', '.join(area for area, _ in areas.most_common())}.", _AREAS_LENGTH))
    if tenant.searches:
        lines.append(
            f"Find one of the {len(tools):,} tools with search_tools, then use call_read_tool or call_write_tool."
        )
    if tenant.scripts and tenant.has_reads:
        lines.append("For totals or joins over many records, look for a report tool first; else use run_script.")
    if tenant.takes_writes:
        lines.append("Use propose_changes for many writes. Some wait for a person; check_approval tells their outcome.")
    return "\n".join(lines)


def _json_of(tool: ServedTool) -> bytes:
    if tool not in _encoded:
        _encoded[tool] = dump_json(describe(tool.api, tool.name, tool.definition))
    return _encoded[tool]
