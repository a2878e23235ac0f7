"""take the record's turn -> merge -> preview, hold or log -> send -> keep what an undo needs"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from django.db import Error as DatabaseError

from common.database import MayBeCommitted, StoreWriters
from common.encryption import encrypt
from common.network.client import Reply
from gateway.call_log.writer import insert_row
from gateway.calls.changes import FieldChange
from gateway.calls.clearance import Clearance
from gateway.calls.merge.fields import to_undo
from gateway.calls.merge.removal import confirm_removal, removals, through_whole_record
from gateway.calls.merge.update import confirmed_changes, merge_update
from gateway.calls.plans import Plan
from gateway.calls.results.answers import succeeded
from gateway.calls.sending import LARGE_REPLY, Sender
from gateway.calls.writes.holding import held_write, hold
from gateway.calls.writes.intents import Intent, fields_set, intent_of
from gateway.calls.writes.ordering import open_requests, replace_own, rivals_among
from gateway.calls.writes.previews import kept_for_staff, preview, shown_changes, shown_request
from gateway.calls.writes.repeats import Repeat, find_repeat, repeat_waits
from gateway.calls.writes.risk import risky_fields
from gateway.calls.writes.stored import BeforeImage
from gateway.models import Approval, Call, Outcome
from gateway.outcomes import Result, Stop
from gateway.snapshots.store import Caller
from specs.wire.replies import dump_json
from tenants.models import Tenant

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Write:
    """One write on its way."""

    caller: Caller
    plan: Plan
    clearance: Clearance | None
    sender: Sender
    database: StoreWriters

    async def run(self) -> Reply | Result:
        """Returns the upstream's reply, or the result of a write that is previewed or held."""
        plan, clearance = self.plan, self.clearance
        if plan.tenant.writes == Tenant.Writes.DENY and not plan.preview:
            raise Stop(Outcome.REFUSED, "This store allows no writes at present, so nothing was sent.")
        if clearance and clearance.digest != plan.digest(
            with_credentials=not clearance.restores, merged=clearance.changes is not None
        ):
            raise Stop(Outcome.REFUSED, "Nothing was sent: the tool or its connection has changed since.")
        intent = intent_of(plan)
        async with self._turn(intent):
            if plan.operation.usable_merge:
                await merge_update(plan, self.sender, clearance)
                self.sender.entry.status = None
            plan.risky_fields = risky_fields(plan)
            self.sender.entry.risk = plan.risk
            # A merged update shows its own before and after, which says more than that it was sent before.
            is_blind = plan.changes is None or plan.creates
            repeat = (
                await self._stored(find_repeat, plan.tenant.id, intent.fingerprint, plan.risk) if is_blind else None
            )
            waits = plan.tenant.needs_approval(plan.risk) or (repeat is not None and repeat_waits(plan, intent))
            plan.notes += [str(repeat)] if repeat else []
            if plan.preview:
                return await self._worked_out(preview, plan, waits)
            if waits and clearance is None:
                write = await self._worked_out(held_write, plan, intent)
                return await self._stored(hold, self.caller, plan, intent, write, repeat)
            return await self._send(intent, repeat)

    def _turn(self, intent: Intent) -> AbstractAsyncContextManager[None]:
        """Two merges of one record would undo each other's fields, and two equal refunds miss each other's row."""
        plan = self.plan
        if intent.record or repeat_waits(plan, intent) or plan.tenant.needs_approval("destructive"):
            return self.sender.quotas.one_at_a_time(
                f"{self.sender.claim.connection} {intent.subject}", self.sender.ends
            )
        return nullcontext()

    async def _send(self, intent: Intent, repeat: Repeat | None) -> Reply:
        plan, sender, entry = self.plan, self.sender, self.sender.entry
        removes = bool(removals(plan))
        sent = await through_whole_record(plan, sender) if removes else plan
        entry.encrypted_arguments, entry.fingerprint = encrypt(dump_json(plan.as_given())), intent.fingerprint
        undo_digest = plan.digest(with_credentials=False) if plan.changes else ""
        entry.encrypted_changes = await self._worked_out(_before_image, plan, plan.changes, undo_digest)
        try:
            plan.notes += await self._stored(self._begin, intent, repeat)
        except Stop:
            entry.encrypted_changes = ""
            raise
        entry.left = True
        reply = await sender.send(sent.offer, sent.prepared, read=False)
        if reply.status == 412 and "If-Match" in sent.prepared.headers and plan.changes is not None:
            message = "Nothing was changed: someone changed the record just after it was read. Try again."
            raise Stop(Outcome.CHANGED, message, may_pass=True)
        if plan.changes and succeeded(reply, sent.operation):
            if (confirmed := confirmed_changes(plan, reply)) != plan.changes:
                entry.encrypted_changes = await self._worked_out(_before_image, plan, confirmed, undo_digest)
            if removes and sent is plan:
                await confirm_removal(plan, sender)
        return reply

    def _begin(self, intent: Intent, repeat: Repeat | None) -> list[str]:
        """Commits the write's row in the log, and returns notes on the requests that it replaces."""
        plan, entry = self.plan, self.sender.entry
        requests = open_requests(plan.tenant.id).filter(subject=intent.subject)
        if self.clearance and self.clearance.approval_id:
            _check_still_wanted(Approval.objects.get(pk=self.clearance.approval_id), repeat)
            requests = requests.filter(pk__lt=self.clearance.approval_id)
        insert_row(entry)
        if not intent.sets or not (rivals := rivals_among(requests, fields_set(plan))):
            return []
        # An unapproved merge that only repeats a stored value must not end what someone else has asked for.
        if self.clearance or plan.changes is None:
            requests.filter(pk__in=[rival.approval.pk for rival in rivals]).update(overtaken_by=entry.uid)
        return replace_own(rivals, self.caller.identity, entry.uid)

    async def _stored(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await self.database.commit(self.plan.tenant.id, work, *args, **kwargs)
        except (DatabaseError, TimeoutError, MayBeCommitted) as error:
            logger.error("A write was refused, as it could not be stored: %r", error)
            message = "The write could not be logged, so nothing was sent. Try again later."
            if isinstance(error, MayBeCommitted) and work is hold:
                message = "Nothing was sent, but the request may have been stored for approval. Ask again to find out."
            raise Stop(Outcome.REFUSED, message, may_pass=True) from None

    async def _worked_out(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Keeps the masking of a large body off the event loop."""
        if len(self.plan.prepared.content) > LARGE_REPLY:
            return await asyncio.to_thread(work, *args, **kwargs)
        return work(*args, **kwargs)


class Repeated(Stop):
    """An approved action turns out to repeat one that its approver was not told of."""

    def __init__(self, repeat: Repeat) -> None:
        super().__init__(Outcome.REFUSED, f"Nothing was sent. {repeat} Approve it again to repeat it.", may_pass=True)
        self.result.repeats = repeat.uid


def _check_still_wanted(approval: Approval, repeat: Repeat | None) -> None:
    if approval.replaced_by:
        raise Stop(Outcome.CHANGED, "Nothing was sent: whoever asked has asked for other values since.")
    sent = Call.objects.filter(outcome__in=(Outcome.OK, Outcome.SENDING, Outcome.UNKNOWN))
    if approval.overtaken_by and sent.filter(uid=approval.overtaken_by).exists():
        raise Stop(Outcome.CHANGED, "Nothing was sent: a newer write has set the same fields since.")
    if repeat and repeat.uid != approval.repeats:
        raise Repeated(repeat)


def _before_image(plan: Plan, changes: list[FieldChange] | None, digest: str) -> str:
    """Returns what an undo needs, encrypted. A record that the write created has no earlier state to restore."""
    merge = plan.operation.usable_merge
    if not merge or (plan.creates and not merge.entry_key) or not (made := to_undo(changes or [], merge)):
        return ""
    shown = kept_for_staff(
        plan,
        lambda audience: {"url": shown_request(plan, [], audience)["url"], "changes": shown_changes(made, audience)},
    )
    return BeforeImage(digest=digest, changes=made, shown=shown).encrypted()
