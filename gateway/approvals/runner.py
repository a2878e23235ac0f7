"""Prepares and sends a change set's rows, each through the pipeline and at most once."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ParamSpec, TypeVar
from uuid import UUID, uuid4

from django.conf import settings
from django.db import Error as DatabaseError

from common.database import MayBeCommitted
from common.json import load_arguments
from gateway.approvals import progress
from gateway.approvals.cancelling import may_write
from gateway.approvals.leases import RENEW_SECONDS
from gateway.call_log.writer import Entry
from gateway.calls.clearance import Clearance
from gateway.calls.pipeline import CallRequest
from gateway.calls.writes.stored import HeldWrite
from gateway.models import Approval, Change, Outcome
from gateway.outcomes import Result, Stop
from gateway.runtime.process import Runtime
from gateway.snapshots.store import Caller, Snapshot
from tenants.models import Tenant

P = ParamSpec("P")
T = TypeVar("T")
Status, RowStatus = Approval.Status, Change.Status
MOST_IN_FLIGHT = 12  # rows, which a crash would leave unknown
MOST_TRIES = 3
FAILURES_IN_A_ROW = 10
_PAGE = 200  # rows in memory
_NO_ACCESS = "access"


@dataclass
class SetRun:
    """One runner's turn at one set."""

    runtime: Runtime
    pk: int
    store: int
    runner: UUID = field(default_factory=uuid4)
    attended: bool = False  # whether a person waits for its one row, which then neither waits for quota nor is retried
    seconds: float = math.inf  # after which it leaves the set to another turn
    last_result: Result | None = field(init=False, default=None)
    _approval: Approval = field(init=False)
    _ends: float = field(init=False, default=math.inf)
    _halted: bool = field(init=False, default=False)
    _cause: str = field(init=False, default="")  # why it halted by itself: a Pause, or lost access
    _failures: int = field(init=False, default=0)
    _for_person: set[int] = field(init=False, default_factory=set)  # rows that turned out to need one

    def halt(self) -> None:
        """Starts no further row. Those in flight end as they will."""
        self._halted = True

    async def run(self) -> None:
        if (approval := await self._stored(progress.start, self.pk, self.runner)) is None:
            return
        self._approval, self._ends = approval, time.monotonic() + self.seconds
        renewing = asyncio.create_task(self._renew())
        try:
            await self.runtime.directory.refresh()
            await self._check_access()
            if approval.status == Status.PREPARING:
                await self._prepare()
            if approval.status == Status.RUNNING:
                await self._send()
            if self._cause == _NO_ACCESS:
                await self._stored(progress.cancel, approval, self.runner)
            elif self._cause:
                await self._stored(progress.pause, self.pk, self.runner, self._cause)
        finally:
            renewing.cancel()
            await self._stored(progress.finish, approval, self.runner)

    async def _prepare(self) -> None:
        await self._try_rows(RowStatus.PREPARING)
        if not self._halted and (tenant := self._snapshot()):
            self._approval.status = await self._stored(progress.end_preparing, self._approval, self.runner, tenant)

    async def _send(self) -> None:
        await self._try_rows(RowStatus.PENDING)
        if not self._halted:
            await self._stored(progress.end_running, self._approval, self.runner, to_person=True)

    async def _try_rows(self, status: str) -> None:
        """Tries every row that has `status`, and again those whose fault may pass."""
        for turn in range(1 if self.attended else MOST_TRIES):
            if self._halted or not await self._one_pass(status, is_last=turn == MOST_TRIES - 1):
                return
            if not self.attended:
                await asyncio.sleep(settings.RETRY_POLICY.first_wait * 4 * (turn + 1))

    async def _one_pass(self, status: str, *, is_last: bool) -> bool:
        """Returns whether any row is left for another pass."""
        in_flight: set[asyncio.Task[bool]] = set()
        by_record: dict[str, asyncio.Task[bool]] = {}  # the latest row about each record, while it may matter
        after, any_left = 0, False
        try:
            while not self._halted and (
                rows := await self._stored(progress.next_rows, self._approval, status, after, _PAGE)
            ):
                after = rows[-1].number
                for row in (row for row in rows if row.pk not in self._for_person):
                    while len(in_flight) >= self._width():
                        done, in_flight = await asyncio.wait(in_flight, return_when=asyncio.FIRST_COMPLETED)
                        any_left |= True in [task.result() for task in done]
                    if time.monotonic() > self._ends:
                        self.halt()
                    if self._halted:
                        break
                    by_record[row.subject] = asyncio.create_task(self._try(row, by_record.get(row.subject), is_last))
                    in_flight.add(by_record[row.subject])
                by_record = {subject: task for subject, task in by_record.items() if not task.done() or task.result()}
        except BaseException:
            self.halt()
            raise
        finally:
            ended = await asyncio.gather(*in_flight, return_exceptions=True)
        return any_left or any(ended)

    async def _try(self, row: Change, earlier: asyncio.Task[bool] | None, is_last: bool) -> bool:
        """Tries one row, after the earlier one about the same record. Returns whether it is left for another pass."""
        if earlier and await earlier:
            return True
        write = HeldWrite.decrypted(row.encrypted_request)
        clearance = None if row.status == RowStatus.PREPARING else await self._clearance(row, write)
        pipeline, approval = self.runtime.pipeline, self._approval
        while not self._halted and (access := self._access()):
            tenant, caller = access
            call = CallRequest(tenant.seen_by(caller), caller, row.tool, load_arguments(write.arguments))
            call.clearance, call.prepares = clearance, None if clearance else row.pk
            call.parent, call.bulk = approval.log_uid, not self.attended
            entry = pipeline.new_entry(call)
            result = await pipeline.result_of(call, entry, self._call(call, entry))
            waits = result.retry_in is not None and not self.attended and not entry.left
            if entry.charged or not waits:
                pipeline.record(entry, result)
            if not waits:
                return await self._save(row, entry, result, tenant, is_last)
            await asyncio.sleep(min(result.retry_in or 0, 1))
            if time.monotonic() > self._ends:
                self.halt()
        return True

    async def _call(self, call: CallRequest, entry: Entry) -> Result:
        if (offer := call.tenant.offer(call.tool)) and offer.tool.definition.risk == "read":
            # As a read it would be neither merged nor checked, and would be retried.
            raise Stop(Outcome.REFUSED, "Nothing was sent: the tool has been marked as a read since.")
        return await self.runtime.runner.tool(call, entry)

    async def _save(self, row: Change, entry: Entry, result: Result, tenant: Snapshot, is_last: bool) -> bool:
        if result.outcome == Outcome.PREVIEW:  # it is prepared, and stored so
            return False
        self.last_result, passing = result, progress.may_pass(result)
        shows = tenant.shows_personal_data
        await self._stored(progress.save_try, row, entry, result, shows_personal_data=shows, is_last=is_last)
        if result.outcome == Outcome.HELD:
            self._for_person.add(row.pk)
        elif result.outcome == Outcome.OK:
            self._failures = 0
        elif row.status == RowStatus.PENDING and result.outcome != Outcome.CHANGED:
            await self._check_status()  # a stop shows first as a row that is refused
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                self._stop_for(Approval.Pause.FAILURES)
        return passing and not is_last

    async def _clearance(self, row: Change, write: HeldWrite) -> Clearance:
        corrects = await self._stored(progress.corrections, write) if write.corrects else []
        approver = self._approval.decided_by
        return Clearance(
            row.pk, approver, write.digest, write.changes, write.creates, corrects, row.record_name, row.undoes
        )

    def _snapshot(self) -> Snapshot | None:
        return self.runtime.directory.tenants.get(self._approval.tenant.slug)

    def _width(self) -> int:
        tenant = self._snapshot()
        return min((tenant and tenant.bulk_allowance.concurrent) or MOST_IN_FLIGHT, MOST_IN_FLIGHT)

    def _access(self) -> tuple[Snapshot, Caller] | None:
        """Returns the store and the caller as they are now. Halts the run if either may no longer write."""
        approval, tenant = self._approval, self._snapshot()
        person = Caller(approval.caller, approval.caller_identity)
        caller = person if person.is_person else tenant and tenant.live_caller(person.identity)
        if tenant is None or not tenant.active:
            self._stop_for(Approval.Pause.INACTIVE)
        elif not caller:
            self._stop_for(_NO_ACCESS)
        elif tenant.writes == Tenant.Writes.DENY:
            self._stop_for(Approval.Pause.FROZEN)
        else:
            return tenant, caller
        return None

    def _stop_for(self, cause: str) -> None:
        if not self._halted:
            # Until a person has seen it, there is nothing to pause.
            self._cause = _NO_ACCESS if self._approval.status == Status.PREPARING else cause
            self.halt()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(RENEW_SECONDS)
            with suppress(DatabaseError, TimeoutError, MayBeCommitted):  # no row can be claimed meanwhile either
                await self._check_status()
                await self._check_access()

    async def _check_status(self) -> None:
        if await self._stored(progress.renew, self.pk, self.runner) not in (Status.PREPARING, Status.RUNNING):
            self.halt()

    async def _check_access(self) -> None:
        if not await self._stored(may_write, self._approval):
            self._stop_for(_NO_ACCESS)

    async def _stored(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.runtime.pipeline.log.writes.commit(self.store, work, *args, **kwargs)
