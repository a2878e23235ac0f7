"""Lets Django's views use the pipeline of the process that they run in."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from gateway.calls.clearance import Clearance
from gateway.calls.pipeline import CallRequest
from gateway.models import Outcome
from gateway.outcomes import Result
from gateway.quotas.claims import day_ends
from gateway.runtime import process as runtimes
from gateway.runtime.process import Runtime
from gateway.snapshots.store import Caller, Snapshot, counter_name
from tenants.access.roles import require_role
from tenants.models import Key, Role, Tenant

T = TypeVar("T")


def in_runtime(work: Callable[[Runtime], Awaitable[T]]) -> T:
    """Runs `work` on the serving loop, with every committed change loaded, and leaves its log rows written.

    In a process that is not serving, such as a shell, a runtime is started for the purpose.
    """

    async def run(runtime: Runtime) -> T:
        await runtime.directory.refresh()
        try:
            return await work(runtime)
        finally:
            await runtime.pipeline.log.flush()

    async def run_alone() -> T:
        async with runtimes.running(serving=False) as runtime:
            return await run(runtime)

    if serving := runtimes.current():
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, run(serving), serving.loop).result()
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run_alone()).result()


def person(user: User) -> Caller:
    return Caller(user.get_username(), f"user:{user.pk}")


def call_as(
    user: User, tenant: Tenant, tool: str, arguments: dict[str, Any], clearance: Clearance | None = None
) -> Result:
    """A person's call, on the path that an agent's takes. The result has the request too."""
    require_role(user, tenant, Role.OPERATOR)
    inactive = Result([_("Nothing was sent: the store is not active.")], Outcome.REFUSED)

    async def call(runtime: Runtime) -> Result:
        snapshot = runtime.directory.tenants.get(tenant.slug)
        if snapshot is None or not snapshot.active:
            return inactive
        return await runtime.call(
            CallRequest(snapshot, person(user), tool, arguments, clearance=clearance, show_request=True)
        )

    return in_runtime(call)


def snapshot_of(tenant: Tenant) -> Snapshot | None:
    """The tenant as its agents find it."""

    async def read(runtime: Runtime) -> Snapshot | None:
        return runtime.directory.tenants.get(tenant.slug)

    return in_runtime(read)


@dataclass(frozen=True)
class QuotaUse:
    in_minute: int
    minute_resets: datetime | None  # None until a call starts a minute
    in_day: int
    day_resets: datetime
    running: int


def quota_use(tenant: Tenant, keys: Sequence[Key] = ()) -> list[QuotaUse]:
    """The live counts of a store, then of each of `keys`. A key is counted only while it has a quota of its own."""
    day = tenant.today()
    day_resets = datetime.fromtimestamp(day_ends(day, tenant.zone), UTC)
    counters = [counter_name(tenant.pk, tenant.created_at, key_id) for key_id in (None, *(key.pk for key in keys))]

    async def read(runtime: Runtime) -> list[QuotaUse]:
        uses = [await runtime.pipeline.quotas.use_of(counter, day) for counter in counters]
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

    return in_runtime(read)
