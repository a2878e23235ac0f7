"""Keeps every tenant's snapshot current, by polling the stamps in SQL."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from django.db.models import Prefetch, QuerySet, TextField
from django.db.models.functions import Cast

from common.database import DatabaseThread
from gateway import metrics
from gateway.models.grants import valid_grants
from gateway.snapshots.portfolios import PortfolioSnapshot, build_portfolios
from gateway.snapshots.store import Caller, Snapshot, build_snapshot
from specs.catalog.tools import Catalog, catalogs
from tenants.models import Key, Role, Tenant
from tenants.staff.keys import digest_of, people_hold

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.4
_REST_SECONDS = 0.1  # between polls, however many requests ask for one
_CATCH_UP_SECONDS = 5
_BATCH = 100


class Directory:
    def __init__(self, only: int | None = None) -> None:
        """Starts empty. `only` is the id of the one store to load, for work outside the server."""
        self._only = only
        self.tenants: dict[str, Snapshot] = {}
        self.portfolios: dict[str, PortfolioSnapshot] = {}
        # Each tenant's stamp and rows, so that a change to an API needs no query for each of its tenants.
        self._rows: dict[str, tuple[str, Tenant]] = {}
        self._catalogs: dict[int, Catalog] = {}
        self._confirmed = -math.inf  # when the snapshots were last known to be current
        self._thread = DatabaseThread("directory")
        self._poll_wanted, self._next_poll_done = asyncio.Event(), asyncio.Event()

    @property
    def age(self) -> float:
        """Returns the seconds for which a change, such as a revoked key, may have gone unseen."""
        return time.monotonic() - self._confirmed

    def authenticate(self, slug: str, secret: str) -> tuple[Snapshot, Caller] | None:
        tenant = self.tenants.get(slug)
        caller = tenant and _holder(tenant, "", _digest(secret))
        return (tenant.seen_by(caller), caller) if tenant and caller else None

    def authenticate_at_portfolio(self, slug: str, secret: str) -> tuple[Snapshot, Caller] | None:
        """Returns a portfolio's `front`, and the caller as the first store that has it knows it."""
        digest, portfolio = _digest(secret), self.portfolios.get(slug)
        holders = (_holder(tenant, slug, digest) for tenant in self.stores_in(slug))
        caller = next(filter(None, holders), None)
        return (portfolio.front, caller) if portfolio and caller else None

    def stores_in(self, portfolio: str) -> list[Snapshot]:
        known = self.portfolios.get(portfolio)
        return [tenant for slug in (known.stores if known else ()) if (tenant := self.tenants.get(slug))]

    async def refresh(self) -> None:
        began = time.monotonic()
        await self._thread.run(self._load)
        self._confirmed = max(self._confirmed, began)

    async def catch_up(self) -> None:
        """Brings the next poll forward and waits for it. Concurrent callers share that poll."""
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
        stores = Tenant.objects.all() if self._only is None else Tenant.objects.filter(pk=self._only)
        apis = catalogs() if self._only is None else catalogs(connections__tenant=self._only)
        current = {catalog.id: catalog for catalog in apis.values()}
        stamps = dict(stores.order_by().values_list("slug", Cast("stamp", TextField())))
        for slug in (gone := self._rows.keys() - stamps.keys()):  # an older backup has been restored
            del self._rows[slug]
            self.tenants.pop(slug, None)
        changed = [slug for slug, stamp in stamps.items() if slug not in self._rows or self._rows[slug][0] != stamp]
        batches = (_read_tenants(changed[start : start + _BATCH]) for start in range(0, len(changed), _BATCH))
        # A store whose API was added after this poll began is left for the next poll.
        loaded = [
            tenant
            for batch in batches
            for tenant in batch
            if all(connection.api_id in current for connection in tenant.connections.all())
        ]
        self._rows |= {tenant.slug: (stamps[tenant.slug], tenant) for tenant in loaded}
        self._rebuild(loaded, current)
        if changed or gone:
            self.portfolios = build_portfolios(tenant for _, tenant in self._rows.values())
        if current != self._catalogs:
            for slug, snapshot in list(self.tenants.items()):
                if any(api.catalog is not current.get(api.catalog.id) for api in snapshot.apis.values()):
                    self._rebuild([self._rows[slug][1]], current)
            self._catalogs = current

    def _rebuild(self, tenants: list[Tenant], current: dict[int, Catalog]) -> None:
        """Replaces these stores' snapshots together, so that a portfolio's new key or token opens all or none."""
        built = {}
        for tenant in tenants:
            try:
                built[tenant.slug] = build_snapshot(tenant, current, self.tenants.get(tenant.slug))
            except Exception:
                # Its old snapshot may hold a revoked key, and the other tenants must still be served.
                logger.exception("The store %s cannot be loaded, and is not served", tenant.slug)
                self.tenants.pop(tenant.slug, None)
        self.tenants.update(built)


def _digest(secret: str) -> str:
    if not secret.isascii():  # a header is read as Latin-1, and what was pasted with a key is sent as UTF-8
        secret = secret.encode("latin-1", "replace").decode("utf-8", "ignore")
    return digest_of(secret)


def _holder(tenant: Snapshot, portfolio: str, digest: str) -> Caller | None:
    caller = tenant.callers.get((portfolio, digest))
    return caller if caller and caller.secret_expires > time.time() else None


def _read_tenants(slugs: list[str]) -> QuerySet[Tenant]:
    keys = Key.objects.filter(people_hold(Role.VIEWER), revoked_at=None).annotate(operates=people_hold(Role.OPERATOR))
    live_keys = Prefetch("keys", keys.prefetch_related("toolsets"))
    grants = valid_grants().select_related("user", "refresh_token__access_token").prefetch_related("toolsets")
    return Tenant.objects.filter(slug__in=slugs).prefetch_related(
        "toolsets", "connections", "portfolios", live_keys, Prefetch("grants", grants)
    )


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
