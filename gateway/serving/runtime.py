"""Starts and stops what a serving process runs beside its requests."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from gateway.calls.log import CallLog
from gateway.calls.outcomes import Result
from gateway.calls.pipeline import Pipeline
from gateway.calls.quotas import LocalQuotas
from gateway.serving.database import DatabaseThread
from gateway.serving.directory import Directory
from gateway.serving.snapshots import Caller, Snapshot
from gateway.serving.timer import keep_schedule
from specs.outbound.client import Client
from specs.outbound.link import Outbound


@dataclass
class Runtime:
    directory: Directory
    pipeline: Pipeline
    _running: set[asyncio.Task[Any]] = field(default_factory=set)

    async def call(self, tenant: Snapshot, caller: Caller, name: str, arguments: dict[str, Any]) -> Result:
        """A call runs to its end, and is logged, even if its client hangs up."""
        task = asyncio.create_task(self.pipeline.call(tenant, caller, name, arguments))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)


@asynccontextmanager
async def running() -> AsyncIterator[Runtime]:
    async with AsyncExitStack() as stack:
        directory, log, quotas, database = Directory(), CallLog(), LocalQuotas(), DatabaseThread("jobs")
        for part in (directory, log, database):
            stack.push_async_callback(part.close)
        client = await stack.enter_async_context(Client(settings.ALLOWED_NETWORKS))
        await database.run(quotas.restore)
        await directory.refresh()
        schedule = [] if settings.REDIS_URL else [keep_schedule(database)]
        for loop in (directory.follow(), log.follow(), *schedule):
            stack.callback(asyncio.create_task(loop).cancel)
        runtime = Runtime(directory, Pipeline(Outbound(client, settings.LIMITS, settings.PATIENCE), quotas, log))
        stack.push_async_callback(runtime.drain)
        yield runtime
