"""Keeps every tenant's snapshot current, by polling the stamps in SQL."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from django.db.models import Prefetch

from gateway import metrics
from gateway.oauth.grants import standing_grants
from gateway.serving.database import DatabaseThread
from gateway.serving.snapshots import Caller, Snapshot, build_snapshot
from specs.catalog import Catalog, catalogs
from tenants.keys import digest_of
from tenants.models import Key, Tenant

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.4
_REST_SECONDS = 0.1  # between polls, however many requests ask for one
_CATCH_UP_SECONDS = 5
_BATCH = 100


class Directory:
    def __init__(self) -> None:
        self.tenants: dict[str, Snapshot] = {}
        self._confirmed = -math.inf  # when the snapshots were last known to be current
        self._thread = DatabaseThread("directory")
        self._poll_wanted, self._next_poll_done = asyncio.Event(), asyncio.Event()

    @property
    def age(self) -> float:
        """For how many seconds a change, such as a revoked key, may have gone unseen."""
        return time.monotonic() - self._confirmed

    def authenticate(self, slug: str, secret: str) -> tuple[Snapshot, Caller] | None:
        digest, tenant = digest_of(secret), self.tenants.get(slug)
        caller = tenant.callers.get(digest) if tenant else None
        return (tenant.seen_by(caller), caller) if tenant and caller and caller.secret_expires > time.time() else None

    async def refresh(self) -> None:
        began = time.monotonic()
        await self._thread.run(self._load)
        self._confirmed = max(self._confirmed, began)

    async def catch_up(self) -> None:
        """Brings the next poll forward and waits for it. All who ask meanwhile share it."""
        self._poll_wanted.set()
        await _wait(self._next_poll_done, _CATCH_UP_SECONDS)

    async def follow(self) -> None:
        failing = False
        while True:
            await asyncio.sleep(_REST_SECONDS)
            await _wait(self._poll_wanted, POLL_SECONDS - _REST_SECONDS)
            self._poll_wanted.clear()
            done, self._next_poll_done = self._next_poll_done, asyncio.Event()
            try:
                await self.refresh()
            except Exception:
                metrics.FAULTS.labels("database").inc()
                if not failing:
                    logger.exception("Changes cannot be read from the database; trying again")
                failing = True
            else:
                failing = False
            done.set()

    async def close(self) -> None:
        await self._thread.close()

    def _load(self) -> None:
        current, changed, affected = {catalog.id: catalog for catalog in catalogs().values()}, [], []
        rows = list(Tenant.objects.order_by().values_list("pk", "slug", "stamp"))
        for slug in self.tenants.keys() - {row[1] for row in rows}:  # an older backup has been restored
            del self.tenants[slug]
        for pk, slug, stamp in rows:
            snapshot = self.tenants.get(slug)
            if snapshot is None or snapshot.stamp != stamp:
                changed.append(pk)
            elif any(api.catalog is not current[api.catalog.id] for api in snapshot.apis.values()):
                affected.append(pk)
        stale = changed + affected  # a revoked key does not wait behind a refreshed API's many tenants
        for start in range(0, len(stale), _BATCH):
            self._rebuild(stale[start : start + _BATCH], current)

    def _rebuild(self, ids: list[int], current: dict[int, Catalog]) -> None:
        live_keys = Prefetch("keys", Key.objects.filter(revoked_at=None).prefetch_related("toolsets"))
        grants = standing_grants().select_related("user", "refresh_token__access_token").prefetch_related("toolsets")
        parts = "toolsets", "connections", live_keys, Prefetch("grants", grants)
        for tenant in Tenant.objects.filter(pk__in=ids).prefetch_related(*parts):
            if any(connection.api_id not in current for connection in tenant.connections.all()):
                continue  # its API was added after this poll began
            try:
                self.tenants[tenant.slug] = build_snapshot(tenant, current, self.tenants.get(tenant.slug))
            except Exception:
                # Its old snapshot may hold a revoked key, and the other tenants must still be served.
                logger.exception("The store %s cannot be loaded, and is not served", tenant.slug)
                self.tenants.pop(tenant.slug, None)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
