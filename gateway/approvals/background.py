"""Finds the change sets that have work and no runner, and gives them one: here, or on Celery where there is Redis."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from celery import current_app
from django.conf import settings
from django_scopes import scopes_disabled
from kombu.exceptions import OperationalError

from common.database import DatabaseThread
from gateway.approvals.leases import QUEUED, lease_end, unattended, with_work
from gateway.approvals.notices import send_due_notices
from gateway.approvals.runner import SetRun
from gateway.runtime.process import Runtime
from gateway.runtime.scope import store_scope

logger = logging.getLogger(__name__)
TASK = "gateway.tasks.run_change_set"
SWEEP_SECONDS = 2
_TURN_SECONDS = 20  # on a Celery worker, before the set goes behind whatever else waits for one


class Sweeper:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.woken = runtime, asyncio.Event()
        self._database = DatabaseThread("sets")
        self._runs: dict[int, tuple[SetRun, asyncio.Task[None]]] = {}

    async def follow(self) -> None:
        failing = False
        while True:
            self.woken.clear()
            try:
                await self._sweep()
                failing = False
            except Exception:
                if not failing:
                    logger.exception("Change sets cannot be looked for; trying again")
                failing = True
            with suppress(TimeoutError):
                await asyncio.wait_for(self.woken.wait(), SWEEP_SECONDS)

    async def close(self) -> None:
        """Lets the rows in flight end, and leaves the rest to the next process."""
        for run, _ in self._runs.values():
            run.halt()
        await asyncio.gather(*(task for _, task in self._runs.values()))
        await self._database.close()

    async def _sweep(self) -> None:
        if settings.REDIS_URL:
            await self._database.run(queue_unattended)
        else:
            for pk, store in await self._database.run(lambda: list(unattended().values_list("pk", "tenant"))):
                if pk not in self._runs:
                    run = SetRun(self.runtime, pk, store)
                    self._runs[pk] = run, asyncio.create_task(self._run(run))
        await self._database.run(send_due_notices)

    async def _run(self, run: SetRun) -> None:
        try:
            await run.run()
        except Exception:
            logger.exception("Change set %s was interrupted, and will go on", run.pk)
        finally:
            del self._runs[run.pk]


_sweepers: list[Sweeper] = []


@asynccontextmanager
async def sweeping(runtime: Runtime) -> AsyncIterator[None]:
    _sweepers.append(sweeper := Sweeper(runtime))
    following = asyncio.create_task(sweeper.follow())
    try:
        yield
    finally:
        _sweepers.remove(sweeper)
        following.cancel()
        await sweeper.close()


def wake() -> None:
    """Brings this process's next sweep forward. Call it, from any thread, once a set with work is committed."""
    for sweeper in _sweepers:
        sweeper.runtime.loop.call_soon_threadsafe(sweeper.woken.set)


def queue_unattended() -> None:
    """Sends each such set to Celery. It is not sent again while a worker may still take it up."""
    for pk in unattended().order_by("pk").values_list("pk", flat=True):
        _queue(pk)


@scopes_disabled()
def run_turn(pk: int) -> None:
    """Works on a set for a while, as a Celery worker does, and queues it again if there is more."""
    if approval := with_work().filter(pk=pk).select_related("tenant").first():
        with store_scope(approval.tenant) as scope:
            scope.run(SetRun(scope.runtime, pk, approval.tenant_id, seconds=_TURN_SECONDS).run)
        _queue(pk)


def _queue(pk: int) -> None:
    if unattended().filter(pk=pk).update(runner=QUEUED, leased_until=lease_end()):
        try:
            current_app.send_task(TASK, [pk], retry=False)
        except (OperationalError, OSError) as error:
            logger.error("Change set %s waits for Redis: %r", pk, error)
