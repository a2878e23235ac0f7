"""Lets views, commands and tasks use the pipeline for one store."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from gateway.calls.clearance import Clearance
from gateway.calls.pipeline import CallRequest
from gateway.models import Outcome
from gateway.outcomes import Result
from gateway.quotas.claims import day_ends
from gateway.runtime.process import Runtime, current, running
from gateway.snapshots.store import Caller, Snapshot, counter_name
from tenants.access.roles import require_role
from tenants.models import Key, Role, Tenant

T = TypeVar("T")


@dataclass(frozen=True)
class StoreScope:
    """A running pipeline, as synchronous code uses it for one store. Use it from a thread with no event loop."""

    tenant: Tenant
    runtime: Runtime

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Runs `work` on the pipeline's loop, and leaves its log rows written."""

        async def logged() -> T:
            try:
                return await work()
            finally:
                await self.runtime.pipeline.log.flush()

        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, logged(), self.runtime.loop).result()

    def snapshot(self) -> Snapshot | None:
        """Returns the store as its agents find it, with every committed change loaded."""
        self.run(self.runtime.directory.refresh)
        return self.runtime.directory.tenants.get(self.tenant.slug)

    def call(self, call: CallRequest) -> Result:
        return self.run(lambda: self.runtime.call(call))

    def call_as(self, user: User, tool: str, arguments: dict[str, Any], clearance: Clearance | None = None) -> Result:
        """Makes a person's call, on the path that an agent's takes. The result has the request too."""
        require_role(user, self.tenant, Role.OPERATOR)
        if (snapshot := self.snapshot()) is None or not snapshot.active:
            return Result([_("Nothing was sent: the store is not active.")], Outcome.REFUSED)
        return self.call(CallRequest(snapshot, person(user), tool, arguments, clearance=clearance, show_request=True))


@contextmanager
def store_scope(tenant: Tenant) -> Iterator[StoreScope]:
    """Opens a store's scope: in the serving process's pipeline, or else in a new one that loads only this store."""
    if serving := current():
        yield StoreScope(tenant, serving)
        return
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(running(only=tenant.pk)) as runtime:
        yield StoreScope(tenant, runtime)


def person(user: User) -> Caller:
    return Caller(user.get_username(), f"user:{user.pk}")


def call_as(user: User, tenant: Tenant, tool: str, arguments: dict[str, Any]) -> Result:
    with store_scope(tenant) as scope:
        return scope.call_as(user, tool, arguments)


def snapshot_of(tenant: Tenant) -> Snapshot | None:
    with store_scope(tenant) as scope:
        return scope.snapshot()


@dataclass(frozen=True)
class QuotaUse:
    in_minute: int
    minute_resets: datetime | None  # None until a call starts a minute
    in_day: int
    day_resets: datetime
    running: int


def quota_use(tenant: Tenant, keys: Sequence[Key] = ()) -> list[QuotaUse]:
    """Returns the live counts of a store, then of each key. A key is counted only while it has a quota of its own."""
    day = tenant.today()
    day_resets = datetime.fromtimestamp(day_ends(day, tenant.zone), UTC)
    counters = [counter_name(tenant.pk, tenant.created_at, key_id) for key_id in (None, *(key.pk for key in keys))]
    with store_scope(tenant) as scope:
        quotas = scope.runtime.pipeline.quotas
        uses = scope.run(lambda: asyncio.gather(*(quotas.use_of(counter, day) for counter in counters)))
    return [
        QuotaUse(
            use.in_minute,
            datetime.fromtimestamp(use.minute_ends, UTC) if use.in_minute else None,
            use.in_day,
            day_resets,
            use.running,
        )
        for use in uses
    ]
