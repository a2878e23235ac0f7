"""take the record's turn -> merge -> preview, hold or log -> send -> keep what an undo needs"""

import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from django.db import Error as DatabaseError

from common.database import MayBeCommitted, StoreWriters
from common.encryption import encrypt
from common.json import dump_json
from gateway.call_log.writer import insert_row
from gateway.calls.changes import FieldChange
from gateway.calls.clearance import Clearance
from gateway.calls.http.plan import HttpPlan
from gateway.calls.merge.fields import to_undo
from gateway.calls.merge.removal import removals, through_whole_record
from gateway.calls.merge.sending import send_merged
from gateway.calls.merge.update import merge_update
from gateway.calls.plans import RequestPlan
from gateway.calls.results.answers import Answer
from gateway.calls.results.sizes import worked_out
from gateway.calls.sending import Sender
from gateway.calls.writes.holding import held_write, hold
from gateway.calls.writes.intents import Intent, fields_given, fields_set, intent_of
from gateway.calls.writes.ordering import open_requests, replace_own, rivals_among
from gateway.calls.writes.previews import kept_for_staff, preview, shown_changes
from gateway.calls.writes.repeats import Repeat, find_repeat, repeat_waits
from gateway.calls.writes.risk import risky_fields
from gateway.calls.writes.stored import BeforeImage
from gateway.models import Approval, Call, Outcome
from gateway.outcomes import Result, Stop, with_notes
from gateway.snapshots.store import Caller
from tenants.models import Tenant

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class Write:
    """One write on its way."""

    caller: Caller
    plan: RequestPlan
    clearance: Clearance | None
    sender: Sender
    database: StoreWriters

    async def run(self) -> Answer | Result:
        """Returns the upstream's answer, or the result of a write that is previewed or held."""
        plan, clearance = self.plan, self.clearance
        if plan.tenant.writes == Tenant.Writes.DENY and not plan.preview:
            raise Stop(Outcome.REFUSED, "This store allows no writes at present, so nothing was sent.")
        if clearance and clearance.digest != plan.digest(
            with_credentials=not clearance.restores, merged=clearance.changes is not None
        ):
            raise Stop(Outcome.REFUSED, "Nothing was sent: the tool or its connection has changed since.")
        intent = intent_of(plan)
        async with self._turn(intent):
            if isinstance(plan, HttpPlan) and plan.operation.usable_merge:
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
                return await worked_out(plan.size, preview, plan, waits)
            if waits and clearance is None:
                write = await worked_out(plan.size, held_write, plan, intent)
                return await self._stored(hold, self.caller, plan, intent, write, repeat)
            try:
                return await self._send(intent, repeat)
            except Stop as stop:  # its caller must still hear of the requests that it replaced
                stop.result.blocks = with_notes(stop.result.blocks[0], plan.notes)
                raise

    def _turn(self, intent: Intent) -> AbstractAsyncContextManager[None]:
        """Returns the write's turn. Without it, two merges would undo each other, and two equal refunds both pass."""
        plan = self.plan
        if intent.record or repeat_waits(plan, intent) or plan.tenant.needs_approval("destructive"):
            return self.sender.quotas.one_at_a_time(
                f"{self.sender.claim.connection} {intent.subject}", self.sender.ends
            )
        return nullcontext()

    async def _send(self, intent: Intent, repeat: Repeat | None) -> Answer:
        plan, sender, entry = self.plan, self.sender, self.sender.entry
        if not isinstance(plan, HttpPlan) or plan.changes is None:
            await self._log(intent, repeat)
            return await plan.send(sender)
        sent = await through_whole_record(plan, sender) if removals(plan) else plan
        await self._log(intent, repeat, await worked_out(plan.size, _before_image, plan, plan.changes))
        answer, made = await send_merged(plan, sent, sender)
        if made != plan.changes:
            entry.encrypted_changes = await worked_out(plan.size, _before_image, plan, made)
        return answer

    async def _log(self, intent: Intent, repeat: Repeat | None, before_image: str = "") -> None:
        """Commits the write's row. From then on the write counts as having left."""
        entry = self.sender.entry
        entry.encrypted_arguments, entry.fingerprint = encrypt(dump_json(self.plan.as_given())), intent.fingerprint
        entry.encrypted_changes = before_image
        try:
            self.plan.notes += await self._stored(self._begin, intent, repeat)
        except Stop:
            entry.encrypted_changes = ""
            raise
        entry.left = True

    def _begin(self, intent: Intent, repeat: Repeat | None) -> list[str]:
        """Stores the write's row in the log, and returns notes on the requests that it replaces."""
        plan, entry = self.plan, self.sender.entry
        requests = open_requests(plan.tenant.id).filter(subject=intent.subject)
        if self.clearance and self.clearance.approval_id:
            _check_still_wanted(Approval.objects.get(pk=self.clearance.approval_id), repeat)
            requests = requests.filter(pk__lt=self.clearance.approval_id)
        insert_row(entry)
        if not intent.sets or not (rivals := rivals_among(requests, fields := fields_set(plan))):
            return []
        # An unapproved merge that only repeats a stored value must not end what someone else has asked for.
        for rival in rivals if self.clearance or plan.changes is None else ():
            requests.filter(pk=rival.approval.pk).update(overtaken_by=[*rival.approval.overtaken_by, str(entry.uid)])
        return replace_own(rivals, self.caller.identity, entry.uid, fields_given(plan, fields))

    async def _stored(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await self.database.commit(self.plan.tenant.id, work, *args, **kwargs)
        except (DatabaseError, TimeoutError, MayBeCommitted) as error:
            logger.error("A write was refused, as it could not be stored: %r", error)
            message = "The write could not be logged, so nothing was sent. Try again later."
            if isinstance(error, MayBeCommitted) and work is hold:
                message = "Nothing was sent, but the request may have been stored for approval. Ask again to find out."
            raise Stop(Outcome.REFUSED, message, may_pass=True) from None


class Repeated(Stop):
    """An approved action turns out to repeat one that its approver was not told of."""

    def __init__(self, repeat: Repeat) -> None:
        super().__init__(Outcome.REFUSED, f"Nothing was sent. {repeat} Approve it again to repeat it.", may_pass=True)
        self.result.repeats = repeat.uid


def _check_still_wanted(approval: Approval, repeat: Repeat | None) -> None:
    if approval.replaced_by:
        raise Stop(Outcome.CHANGED, "Nothing was sent: whoever asked has asked for other values since.")
    sent = Call.objects.filter(outcome__in=(Outcome.OK, Outcome.SENDING, Outcome.UNKNOWN))
    if approval.overtaken_by and sent.filter(uid__in=approval.overtaken_by).exists():
        raise Stop(Outcome.CHANGED, "Nothing was sent: a newer write has set the same fields since.")
    if repeat and repeat.uid != approval.repeats:
        raise Repeated(repeat)


def _before_image(plan: HttpPlan, changes: list[FieldChange] | None) -> str:
    """Returns what an undo needs, encrypted. A record that the write created has no earlier state to restore."""
    merge = plan.operation.usable_merge
    if not merge or (plan.creates and not merge.entry_key) or not (made := to_undo(changes or [], merge)):
        return ""
    shown = kept_for_staff(
        plan, lambda masker: {"url": plan.shown_request(masker, [])["url"], "changes": shown_changes(made, masker)}
    )
    return BeforeImage(digest=plan.digest(with_credentials=False), changes=made, shown=shown).encrypted()
