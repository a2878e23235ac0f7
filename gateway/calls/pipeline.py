"""tool allowed? -> coerce, validate -> quota -> write policy -> log -> send -> shape result"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from common.errors import ArgumentError
from common.logs import new_id
from common.network.client import Reply
from gateway.call_log.writer import CallLog, Entry
from gateway.calls.clearance import Clearance
from gateway.calls.plans import Plan, make_plan
from gateway.calls.results.answers import UNKNOWN_OUTCOME, shape
from gateway.calls.sending import LARGE_REPLY, Sender
from gateway.calls.writes.flow import Write
from gateway.calls.writes.previews import shown_request
from gateway.models import Outcome
from gateway.outcomes import Result, Stop, with_notes
from gateway.quotas.claims import Claim
from gateway.quotas.local import LocalQuotas
from gateway.snapshots.store import Caller, Snapshot
from specs.compiler.text import shorten
from specs.outbound.upstream import Outbound
from specs.wire.arguments import nearest

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class CallRequest:
    """One call, as it is asked for."""

    tenant: Snapshot
    caller: Caller
    tool: str
    arguments: dict[str, Any]
    uid: UUID | None = None  # for its row in the log
    clearance: Clearance | None = None
    show_request: bool = False


def not_offered(tenant: Snapshot, name: str) -> Stop:
    close = nearest(name, [offered for api in tenant.apis.values() for offered in api.offered])
    advice = f" The nearest are: {', '.join(close)}." if close else ""
    return Stop(Outcome.NOT_OFFERED, f"This store offers no tool named {name[:64]}.{advice}", "")


@dataclass
class Pipeline:
    outbound: Outbound
    quotas: LocalQuotas
    log: CallLog

    async def call(self, call: CallRequest) -> Result:
        """Runs a call to one of an API's tools."""
        return await self.logged(call, self._run)

    async def logged(self, call: CallRequest, run: Callable[[CallRequest, Entry], Awaitable[Result]]) -> Result:
        """Runs a call and gives it its row. Every failure is a result."""
        began, tenant = time.perf_counter(), call.tenant
        uid = call.clearance.uid if call.clearance else call.uid or new_id()
        entry = Entry(uid, tenant.id, call.caller.name, call.caller.key_id, call.tool, store=tenant.slug)
        entry.day = entry.at.astimezone(tenant.zone).date()
        try:
            result = await run(call, entry)
        except ArgumentError as error:
            lead = "Invalid arguments." if entry.status else "Invalid arguments, so nothing was sent."
            text = shorten(f"{lead}\n{error}", tenant.result_characters)
            result = Result([text], Outcome.INVALID, str(error).partition(":")[0].partition("\n")[0])
        except Stop as stop:
            result = stop.result
            result.blocks = [shorten(block, tenant.result_characters) for block in result.blocks]
        except Exception:
            logger.exception("Call %s to %s failed inside the gateway", entry.uid, entry.tool[:64])
            message = f"The gateway failed (call {entry.uid}). {UNKNOWN_OUTCOME if entry.left else ''}".strip()
            result = Result([message], Outcome.UNKNOWN if entry.left else Outcome.FAILED, "The gateway failed.")
        entry.outcome, entry.detail = result.outcome, result.detail
        entry.result_characters = sum(map(len, result.blocks))
        entry.milliseconds = round((time.perf_counter() - began) * 1000)
        self.log.add(entry)
        if entry.left and result.outcome != Outcome.OK:
            await self.log.flush_soon()  # the caller's next try must find out whether it is a repeat
        return result

    async def _run(self, call: CallRequest, entry: Entry) -> Result:
        if (offer := call.tenant.offer(call.tool)) is None:
            raise not_offered(call.tenant, call.tool)
        entry.risk, entry.connection_id = offer.tool.operation.risk, offer.api.connection_id
        plan = make_plan(call.tenant, offer, call.arguments)
        ends = time.monotonic() + self.outbound.retry_policy.deadline
        claim = Claim(call.tenant, call.caller, offer, entry.day, entry.uid)
        await self.quotas.admit(claim)
        entry.charged = True
        sender = Sender(self.outbound, self.quotas, claim, entry, ends)
        try:
            if entry.risk == "read":
                answer: Reply | Result = await sender.send(offer, plan.prepared, read=True)
            else:
                answer = await Write(call.caller, plan, call.clearance, sender, self.log.writes).run()
        finally:
            await self.quotas.release(claim)
        result = answer if isinstance(answer, Result) else await _shaped(answer, plan)
        if call.show_request and result.request is None:
            result.request = shown_request(plan, [])
        return result


async def _shaped(reply: Reply, plan: Plan) -> Result:
    if len(reply.content) > LARGE_REPLY or plan.selection:
        result = await asyncio.to_thread(shape, reply, plan.operation, plan.audience())
    else:
        result = shape(reply, plan.operation, plan.audience())
    result.may_pass = reply.status in (401, 429)
    if plan.notes:
        result.blocks = with_notes(result.blocks[0], [*result.blocks[1:], *plan.notes])
    return result
