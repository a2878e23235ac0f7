"""The gateway's own tools."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from django.db import Error as DatabaseError

from common.database import MayBeCommitted
from common.errors import ArgumentError
from gateway.approvals.status import report
from gateway.call_log.writer import Entry
from gateway.calls.pipeline import CallRequest, not_offered
from gateway.calls.plans import LEFT_OUT
from gateway.calls.results.cutting import as_json
from gateway.models import Outcome
from gateway.outcomes import Result, Stop
from gateway.runtime.process import Runtime
from gateway.search.answers import details, find, summaries
from specs.compiler.naming import OWN_ARGUMENTS
from specs.compiler.values import convert, json_type

_MOST_RESULTS = 20
_NAME = {"type": "string", "description": "A tool's name, from search_tools."}
_ARGUMENTS = {"type": "object", "description": "The tool's arguments.", "additionalProperties": True}


def _tool(
    name: str, description: str, required: str, *, read: bool = True, local: bool = True, **properties: Any
) -> dict[str, Any]:
    return {
        "name": name,
        "description": description,
        "inputSchema": {
            "type": "object",
            "properties": {key.rstrip("_"): each for key, each in properties.items()},
            "required": [required],
        },
        "annotations": {
            "readOnlyHint": read,
            "destructiveHint": not read,
            "idempotentHint": read,
            "openWorldHint": not local,
        },
    }


BUILT_INS = {
    tool["name"]: tool
    for tool in (
        _tool(
            "search_tools",
            "Finds this store's tools, best first, with their main arguments. Use when you need a tool that you have "
            "not seen yet. Search for one action at a time.",
            "query",
            query={"type": "string", "description": "A verb and a thing, such as `cancel order`."},
            limit={"type": "integer", "default": 5, "minimum": 1, "maximum": _MOST_RESULTS},
        ),
        _tool(
            "describe_tool",
            "Gives a tool's whole description and arguments. Use when you lack some of its arguments, or their parts.",
            "name",
            name_=_NAME,
            argument={"type": "string", "description": "One argument to show in full, such as `items.price`."},
        ),
        _tool(
            "call_read_tool",
            "Runs a tool whose risk is read. Add `_select` (JMESPath) to its arguments to narrow the reply.",
            "name",
            local=False,
            name_=_NAME,
            arguments=_ARGUMENTS,
        ),
        _tool(
            "call_write_tool",
            "Runs a tool whose risk is write or destructive, on the live store. Add `_preview: true` to its arguments "
            "to see the request and change nothing.",
            "name",
            read=False,
            local=False,
            name_=_NAME,
            arguments=_ARGUMENTS,
        ),
        _tool(
            "check_approval",
            "Tells what became of a write that was held for a person's approval, with its result once it has run.",
            "id",
            id={"type": "string", "description": "The request's id."},
        ),
    )
}


async def call_built_in(runtime: Runtime, call: CallRequest) -> Result:
    """A call that is passed on is logged as the tool that it names, and only so."""
    if call.tool in ("call_read_tool", "call_write_tool"):
        try:
            return await runtime.call(_passed_on(call))
        except (ArgumentError, Stop):
            pass  # refused again below, where it is logged
    return await runtime.pipeline.logged(call, partial(_answer, runtime))


async def _answer(runtime: Runtime, call: CallRequest, entry: Entry) -> Result:
    given, tenant = _checked(call), call.tenant
    if call.tool == "search_tools":
        found = await asyncio.to_thread(find, tenant, given["query"], min(max(given.get("limit", 5), 1), _MOST_RESULTS))
        answer = as_json(summaries(found))
        if found:
            return Result([answer])
        # The log keeps the words of a search that found nothing, for staff to learn what agents miss.
        return Result([answer, "No tool matches. Try other words; this store may not offer it."], detail=given["query"])
    if call.tool == "check_approval":
        try:
            return await runtime.pipeline.log.writes.commit(tenant.id, report, tenant, call.caller, given["id"])
        except (DatabaseError, TimeoutError, MayBeCommitted):
            raise Stop(Outcome.FAILED, "Approvals cannot be read at present. Try again later.") from None
    if call.tool != "describe_tool":
        _passed_on(call)  # raises the refusal that kept it from being passed on
    if (offer := tenant.offer(given["name"].strip())) is None:
        raise not_offered(tenant, given["name"])
    return Result([as_json(details(offer.tool, given.get("argument", "").strip()))])


def _passed_on(call: CallRequest) -> CallRequest:
    given = _checked(call)
    name = given["name"].strip()
    if offer := call.tenant.offer(name):
        risk = offer.tool.operation.risk
        runner = "call_read_tool" if risk == "read" else "call_write_tool"
        if call.tool != runner:
            raise ArgumentError(f"name: the risk of {name} is {risk}. Run it with {runner}")
    arguments = dict(given.get("arguments", {}))
    for key in (key for key in OWN_ARGUMENTS if given.get(key) not in LEFT_OUT):
        if arguments.get(key) not in (*LEFT_OUT, given[key]):
            raise ArgumentError(f"{key}: given twice, with different values. Give it once, inside `arguments`")
        arguments[key] = given[key]
    return replace(call, tool=name, arguments=arguments)


def _checked(call: CallRequest) -> dict[str, Any]:
    schema = BUILT_INS[call.tool]["inputSchema"]
    fields, checked = schema["properties"], {}
    for name, value in call.arguments.items():
        if name in OWN_ARGUMENTS and "arguments" in fields:  # models put these beside `arguments` too
            checked[name] = value
        elif name not in fields:
            raise ArgumentError(f"{name[:100]}: unknown argument. The arguments are: {', '.join(fields)}")
        elif value is not None and (value not in ("", "null") or name in schema["required"]):
            checked[name] = convert(value, [wanted := fields[name]["type"]])
            if json_type(checked[name]) != wanted:
                raise ArgumentError(f"{name}: expected {wanted}, got {json_type(value)}")
    if (name := schema["required"][0]) not in checked:
        raise ArgumentError(f"{name}: required, but missing. {fields[name]['description']}")
    return checked
