"""tool allowed? -> coerce, validate -> quota -> write policy -> log -> send -> shape result"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError

from gateway.approvals.holding import hold
from gateway.calls.log import CallLog, Entry
from gateway.calls.merging import Clearance, Send, confirm_removal, confirmed_changes, merge_update
from gateway.calls.outcomes import Result, Stop, with_notes
from gateway.calls.plans import Plan, make_plan
from gateway.calls.results import UNKNOWN_OUTCOME, shape
from gateway.calls.showing import kept_for_staff, preview, shown_changes, shown_request
from gateway.calls.updates import FieldChange, to_undo
from gateway.logs import new_id
from gateway.models import Outcome
from gateway.quotas.claims import Claim
from gateway.quotas.local import LocalQuotas
from gateway.serving.snapshots import Caller, Offer, Snapshot
from specs.compiler.text import shorten
from specs.errors import ArgumentError
from specs.outbound.client import Interrupted, OutboundError, Reply, UnusableReply
from specs.outbound.link import Outbound
from specs.outbound.tokens import SignInRejected
from specs.wire.arguments import nearest
from specs.wire.replies import dump_json
from specs.wire.request import Prepared
from tenants.encryption import encrypt
from tenants.models import Tenant

logger = logging.getLogger(__name__)
_LARGE_REPLY = 100_000  # bytes; shaping more than this would hold up other calls


@dataclass(slots=True)
class Order:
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

    async def call(self, order: Order) -> Result:
        """Runs a call to one of an API's tools."""
        return await self.logged(order, self._run)

    async def logged(self, order: Order, run: Callable[[Order, Entry], Awaitable[Result]]) -> Result:
        """Runs a call and gives it its row. Every failure is a result."""
        began, tenant = time.perf_counter(), order.tenant
        uid = order.clearance.uid if order.clearance else order.uid or new_id()
        entry = Entry(uid, tenant.id, order.caller.name, order.caller.key_id, order.tool, store=tenant.slug)
        entry.day = entry.at.astimezone(tenant.zone).date()
        try:
            result = await run(order, entry)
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
        return result

    async def _run(self, order: Order, entry: Entry) -> Result:
        if (offer := order.tenant.offer(order.tool)) is None:
            raise not_offered(order.tenant, order.tool)
        entry.risk, entry.connection_id = offer.tool.operation.risk, offer.api.connection_id
        plan = make_plan(order.tenant, offer, order.arguments)
        ends = time.monotonic() + self.outbound.patience.deadline
        claim = Claim(order.tenant, order.caller, offer, entry.day, entry.uid)
        await self.quotas.admit(claim)
        entry.charged = True
        send = partial(self._send, claim, entry, ends)
        try:
            if claim.delay:
                await asyncio.sleep(claim.delay)
            if entry.risk == "read":
                answer: Reply | Result = await send(offer, plan.prepared)
            elif plan.operation.pair:
                # Two merged updates of one record would each undo the other's fields.
                async with self.quotas.one_at_a_time(f"{claim.connection} {plan.prepared.path}", ends):
                    answer = await self._write(order, plan, entry, send)
            else:
                answer = await self._write(order, plan, entry, send)
        finally:
            await self.quotas.release(claim)
        result = answer if isinstance(answer, Result) else await _shaped(answer, plan)
        if order.show_request and result.request is None:
            result.request = shown_request(plan, [])
        return result

    async def _write(self, order: Order, plan: Plan, entry: Entry, send: Send) -> Reply | Result:
        if order.tenant.writes == Tenant.Writes.DENY and not plan.preview:
            raise Stop(Outcome.REFUSED, "This store allows no writes at present, so nothing was sent.")
        if order.clearance and order.clearance.seal != plan.seal(with_credentials=not order.clearance.restores):
            raise Stop(Outcome.REFUSED, "Nothing was sent: the tool or its connection has changed since.")
        if plan.operation.pair:
            await merge_update(plan, send, order.clearance)
            entry.status = None
        if plan.preview:
            return preview(plan)
        try:
            if order.clearance is None and order.tenant.needs_approval(plan.operation.risk):
                return await hold(self.log.writes, order.caller, plan, plan.seal(with_credentials=True))
            entry.encrypted_arguments = encrypt(dump_json(plan.as_given()))
            undo_seal = plan.seal(with_credentials=False) if plan.changes else ""
            entry.encrypted_changes = _before_image(plan, plan.changes, undo_seal)
            await self.log.begin_write(entry)
        except (DatabaseError, TimeoutError) as error:
            logger.error("A write was refused, as it could not be stored: %r", error)
            entry.encrypted_changes = ""
            raise Stop(
                Outcome.REFUSED, "The write could not be logged, so nothing was sent. Try again later."
            ) from None
        entry.left = True
        reply = await send(plan.offer, plan.prepared)
        if plan.changes and reply.ok:
            entry.encrypted_changes = _before_image(plan, confirmed_changes(plan, reply), undo_seal)
        if reply.ok and order.clearance and order.clearance.restores and isinstance(plan.body, list):
            await confirm_removal(plan, send)
        return reply

    async def _send(self, claim: Claim, entry: Entry, ends: float, offer: Offer, prepared: Prepared) -> Reply:
        operation = offer.tool.operation
        read = operation.risk == "read"
        entry.request_bytes = len(prepared.content)
        try:
            reply = await offer.api.link.send(
                self.outbound,
                operation,
                offer.target,
                prepared,
                read=read,
                ends=ends,
                on_reply=partial(self.quotas.observe, claim),
            )
        except OutboundError as error:
            entry.status = error.status if isinstance(error, UnusableReply) else None
            raise _failure(error, read) from None
        entry.status, entry.reply_bytes = reply.status, len(reply.content)
        return reply


async def _shaped(reply: Reply, plan: Plan) -> Result:
    if len(reply.content) > _LARGE_REPLY or plan.selection:
        result = await asyncio.to_thread(shape, reply, plan.operation, plan.view())
    else:
        result = shape(reply, plan.operation, plan.view())
    if plan.notes:
        result.blocks = with_notes(result.blocks[0], [*result.blocks[1:], *plan.notes])
    return result


def _before_image(plan: Plan, changes: list[FieldChange] | None, seal: str) -> str:
    """What an undo needs. A record that the write created has no earlier state to restore."""
    pair = plan.operation.pair
    if not pair or plan.creates or not (made := to_undo(changes or [], pair)):
        return ""
    image = {
        "seal": seal,
        "changes": [change.stored() for change in made],
        "shown": kept_for_staff(
            plan, lambda view: {"url": shown_request(plan, [], view)["url"], "changes": shown_changes(made, view)}
        ),
    }
    return encrypt(dump_json(image))


def _failure(error: OutboundError, read: bool) -> Stop:
    if isinstance(error, SignInRejected):
        return Stop(Outcome.REJECTED, f"Nothing was sent: {error}. The store's staff must check them in Portaria.")
    if isinstance(error, UnusableReply):
        message = f"The upstream answered {error.status}, but {error}."
        if read:
            return Stop(Outcome.UPSTREAM_ERROR, f"{message} Ask for less, with the tool's filter or paging arguments.")
        if 200 <= error.status < 300:
            return Stop(Outcome.OK, f"{message} The write itself succeeded: do not repeat it.")
        return Stop(Outcome.UNKNOWN, f"{message} {UNKNOWN_OUTCOME}")
    if not isinstance(error, Interrupted):
        return Stop(Outcome.UNREACHABLE, f"Nothing was sent: {error}.")
    if read:
        return Stop(Outcome.UNREACHABLE, f"The read failed: {error}. Try again later.")
    return Stop(Outcome.UNKNOWN, f"The request was sent, but {error}. {UNKNOWN_OUTCOME}")
