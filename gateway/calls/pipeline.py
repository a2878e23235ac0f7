"""tool allowed? -> coerce, validate -> quota -> write policy -> log -> send -> shape result"""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import Error as DatabaseError

from gateway.calls.log import CallLog, Entry
from gateway.calls.masking import MASK, SecretMask, holds_mask
from gateway.calls.outcomes import Result, Stop
from gateway.calls.quotas import LocalQuotas
from gateway.calls.results import UNKNOWN_OUTCOME, View, shape
from gateway.models import Outcome
from gateway.serving.snapshots import Caller, Offer, Snapshot
from specs.compiler.operation import RISKS
from specs.compiler.text import shorten
from specs.compiler.values import to_json
from specs.errors import ArgumentError
from specs.outbound.client import Interrupted, OutboundError, Reply, UnusableReply
from specs.outbound.link import Outbound
from specs.outbound.tokens import SignInRejected
from specs.wire.request import Prepared, body_of, prepare
from tenants.encryption import encrypt
from tenants.models import Tenant

logger = logging.getLogger(__name__)
_LARGE_REPLY = 100_000  # bytes; shaping more than this would hold up other calls


@dataclass
class Pipeline:
    outbound: Outbound
    quotas: LocalQuotas
    log: CallLog

    async def call(self, tenant: Snapshot, caller: Caller, name: str, arguments: dict[str, Any]) -> Result:
        """Runs one call and logs it. Every failure is a result."""
        began, entry = time.perf_counter(), Entry(tenant.id, caller.name, caller.key_id, name)
        entry.day = entry.at.astimezone(tenant.zone).date()
        try:
            result = await self._run(tenant, name, arguments, entry)
        except Stop as stop:
            result = stop.result
            result.blocks = [shorten(block, tenant.result_characters) for block in result.blocks]
        except Exception:
            logger.exception("Call %s to %s failed inside the gateway", entry.uid, name)
            message = f"The gateway failed (call {entry.uid}). {UNKNOWN_OUTCOME if entry.row_id else ''}".strip()
            result = Result([message], Outcome.UNKNOWN if entry.row_id else Outcome.FAILED, "The gateway failed.")
        entry.outcome, entry.detail = result.outcome, result.detail
        entry.result_characters = sum(map(len, result.blocks))
        entry.milliseconds = round((time.perf_counter() - began) * 1000)
        self.log.add(entry)
        return result

    async def _run(self, tenant: Snapshot, name: str, arguments: dict[str, Any], entry: Entry) -> Result:
        if (offer := tenant.offer(name)) is None:
            raise Stop(Outcome.NOT_OFFERED, f"This store offers no tool named {name[:64]}.", "")
        operation = offer.tool.operation
        entry.risk = operation.risk
        checked, prepared = _prepare(offer, arguments)
        view_of = _viewer(tenant, offer, prepared)
        self.quotas.admit(tenant)
        entry.charged = True
        try:
            if operation.risk != "read":
                _check_write_policy(tenant, operation.risk)
                await self._log_write(entry, checked)
            reply = await self._send(offer, prepared, entry)
        finally:
            self.quotas.release(tenant)
        if len(reply.content) > _LARGE_REPLY:
            return await asyncio.to_thread(shape, reply, operation, view_of())
        return shape(reply, operation, view_of())

    async def _log_write(self, entry: Entry, arguments: dict[str, Any]) -> None:
        entry.encrypted_arguments = encrypt(to_json(arguments))
        try:
            await self.log.begin_write(entry)
        except DatabaseError as error:
            logger.error("A write was refused, as it could not be logged: %s", error)
            raise Stop(
                Outcome.REFUSED, "The write could not be logged, so nothing was sent. Try again later."
            ) from None

    async def _send(self, offer: Offer, prepared: Prepared, entry: Entry) -> Reply:
        operation = offer.tool.operation
        read = operation.risk == "read"
        entry.request_bytes = len(prepared.content)
        try:
            reply = await offer.api.link.send(self.outbound, operation, offer.target, prepared, read=read)
        except OutboundError as error:
            entry.status = error.status if isinstance(error, UnusableReply) else None
            raise _failure(error, read) from None
        entry.status, entry.reply_bytes = reply.status, len(reply.content)
        return reply


def _prepare(offer: Offer, arguments: dict[str, Any]) -> tuple[dict[str, Any], Prepared]:
    operation = offer.tool.operation
    try:
        checked = offer.tool.checker.check(arguments)
        if name := holds_mask(checked):
            raise ArgumentError(
                f"{name}: holds {MASK}, which stands for a hidden value. Leave it out, or give a real one."
            )
        return checked, prepare(operation, checked, offer.api.link.access.variables, body_of(operation, checked))
    except ArgumentError as error:
        raise Stop(
            Outcome.INVALID, f"Invalid arguments, so nothing was sent.\n{error}", str(error).partition(":")[0]
        ) from None


def _viewer(tenant: Snapshot, offer: Offer, prepared: Prepared) -> Callable[[], View]:
    """The view is made after the call, so that it masks a token that the call itself fetched."""
    operations = [offer.tool.operation]
    for other in offer.api.catalog.specialisations(offer.tool, prepared.path):
        riskier = RISKS.index(other.operation.risk) > RISKS.index(offer.tool.operation.risk)
        if riskier or other.operation.restricted or other.name in offer.api.disabled:
            message = "These path arguments spell the route of another operation, so nothing was sent."
            raise Stop(Outcome.INVALID, f"{message} Use {other.name}." if other.name in offer.api.targets else message)
        operations.append(other.operation)
    return lambda: View(
        secrets=SecretMask(offer.api.link.secrets),
        secret_fields=tuple(path for each in operations for path in each.secret_fields),
        personal_fields=()
        if tenant.shows_personal_data
        else tuple(p for each in operations for p in each.personal_fields),
        paging_headers=(*operations[0].paging_headers, *offer.api.catalog.pack.paging_headers),
        characters=tenant.result_characters,
    )


def _check_write_policy(tenant: Snapshot, risk: str) -> None:
    if tenant.writes == Tenant.Writes.DENY:
        raise Stop(Outcome.REFUSED, "This store allows no writes at present, so nothing was sent.")
    if tenant.writes == Tenant.Writes.APPROVE or (tenant.writes != Tenant.Writes.ALLOW and risk == "destructive"):
        raise Stop(
            Outcome.REFUSED, "This write needs a person's approval under the store's policy, so nothing was sent."
        )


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
