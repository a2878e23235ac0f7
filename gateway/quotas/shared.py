"""Quotas in Redis, exact across processes.

All that a process has to ask at one moment goes in one script call: claims to admit, turns to reserve, slots to
release or renew, and areas to pause. A slot is a lease, so those of a dead process run out by themselves.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from django.db import Error as DatabaseError
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from common.json import dump_json, load_json
from gateway import metrics
from gateway.models import Outcome
from gateway.outcomes import Stop
from gateway.quotas.claims import LONGEST_DELAY, PACE_TOLERANCE, Claim, Turn, Use, Wait, too_soon
from gateway.quotas.local import RECORD_BUSY, LocalQuotas

logger = logging.getLogger(__name__)
LEASE_SECONDS = 12
_RENEW_SECONDS = 3
_TIMEOUT_SECONDS = 2
_RETRY_SECONDS = 1
_POLL_SECONDS = 0.02
_SCRIPT = Path(__file__).with_name("shared.lua").read_text()
_LINE_SCRIPT = Path(__file__).with_name("line.lua").read_text()
Slot = tuple[str, str]  # a counter, and a call's id


class SharedQuotas(LocalQuotas):
    def __init__(self, stored: dict[str, Use], url: str, recount: Callable[[], Awaitable[dict[str, Use]]]) -> None:
        """Sets up the Redis client. `recount` returns the counts in SQL, after writing out this process's own."""
        super().__init__(stored)
        # No retry: a script that timed out may have run.
        self._redis = Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
            decode_responses=True,
        )
        self._script = self._redis.register_script(_SCRIPT)
        self._line_script = self._redis.register_script(_LINE_SCRIPT)
        self._recount = recount
        self.connected = False
        self._missed = False  # whether its absence has been reported
        self._work = asyncio.Event()
        self._admits: list[tuple[Claim, asyncio.Future[None]]] = []
        self._turns: list[tuple[Turn, asyncio.Future[Wait]]] = []
        self._releases: list[Slot] = []
        self._awaited: list[asyncio.Future[None]] = []
        self._pauses: set[str] = set()
        self._running: dict[UUID, Claim] = {}
        self._renew_at = 0.0
        self._recounted = False  # whether Redis has been given the counts in SQL

    async def admit(self, claim: Claim) -> None:
        if self.connected:
            self._admits.append((claim, answer := asyncio.get_running_loop().create_future()))
            self._work.set()
            await answer
        else:
            self.admit_here(claim)
        self._running[claim.uid] = claim

    async def release(self, claim: Claim) -> None:
        await super().release(claim)
        del self._running[claim.uid]
        if self.connected:
            self._releases += _slots(claim)
            self._work.set()
            if claim.crowded:  # its caller's next call may reach another process before the batch reaches Redis
                self._awaited.append(done := asyncio.get_running_loop().create_future())
                await done

    async def _reserve(self, turn: Turn) -> Wait:
        if not self.connected:
            return await super()._reserve(turn)
        answer: asyncio.Future[Wait] = asyncio.get_running_loop().create_future()
        self._turns.append((turn, answer))
        self._work.set()
        return await answer

    def pause(self, area: str, seconds: float) -> None:
        super().pause(area, seconds)
        self._pauses.add(area)
        self._work.set()

    async def use_of(self, counter: str, day: date) -> Use:
        use = await super().use_of(counter, day)
        with suppress(RedisError, OSError):
            if self.connected and (stored := await self._redis.hgetall(f"portaria:use:{counter}")):
                use = Use(date.fromisoformat(str(stored["day"])), int(stored["in_day"]))
                use.minute_ends, use.in_minute = float(stored["minute_ends"]), int(stored["in_minute"])
                use.running = await self._redis.zcount(f"portaria:slots:{counter}", time.time(), "+inf")
                use.move_to(day, time.time())
        return use

    @asynccontextmanager
    async def one_at_a_time(self, name: str, ends: float) -> AsyncIterator[None]:
        line, ticket, left = f"portaria:line:{name}", uuid4().hex, max(ends - time.monotonic(), 1)
        gives_up = time.monotonic() + left / 2
        is_first = partial(self._line_script, [line], [ticket, math.ceil(left) + 1])
        joined = first = False
        try:
            # Calls join one by one, so that this process's own line has the same order and only its first one polls.
            async with super().one_at_a_time(line, ends):
                with suppress(RedisError, OSError):
                    if joined := self.connected:
                        first = await is_first()
            async with super().one_at_a_time(name, ends):
                with suppress(RedisError, OSError):
                    while joined and self.connected and not first and not await is_first():
                        if time.monotonic() >= gives_up:
                            raise Stop(Outcome.PACED, RECORD_BUSY)
                        await asyncio.sleep(_POLL_SECONDS)
                yield
        finally:
            with suppress(RedisError, OSError):
                if joined:
                    await self._redis.zrem(line, ticket)

    async def follow(self) -> None:
        while True:
            if not self.connected:
                await asyncio.sleep(_RETRY_SECONDS)
                await self.connect()
                continue
            alarm = asyncio.get_running_loop().call_later(_RENEW_SECONDS, self._work.set)
            await self._work.wait()
            alarm.cancel()
            self._work.clear()
            await self._settle()

    async def catch_up(self) -> None:
        """Restores Redis's day counts once the database is back, if it was down before. Calls do not wait for it."""
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            if self.connected and not self._recounted:
                with suppress(RedisError, OSError, DatabaseError):
                    await self._ask(restore=_day_counts(await self._recount()))
                    self._recounted = True

    async def connect(self, *, restore: bool = True) -> None:
        """Starts to use Redis. Without `restore`, every store's counts are read only if Redis turns out to be empty."""
        try:
            await self._redis.ping()
            if restore:
                await self._restore()
            else:
                self._recounted = True
        except (RedisError, OSError) as error:
            self._lose(error)
        else:
            if self._missed:
                logger.info("Redis is back, and quotas are shared again")
            self._missed = False
            self.connected = True

    async def close(self) -> None:
        if self.connected:
            await self._settle()
        await self._redis.aclose()

    def _lose(self, error: Exception) -> None:
        if not self._missed:
            logger.error("Redis cannot be used, so each process counts quotas by itself: %r", error)
        metrics.FAULTS.labels("redis").inc()
        self.connected, self._missed = False, True

    async def _restore(self) -> None:
        """Raises Redis's day counts to those in SQL and in this process, and takes the running calls' slots again."""
        try:
            stored, self._recounted = await asyncio.wait_for(self._recount(), _TIMEOUT_SECONDS), True
        except (DatabaseError, TimeoutError) as error:
            logger.error("The day's counts wait for the database: %r", error)
            stored, self._recounted = {}, False
        await self._ask(restore=_day_counts(stored) + _day_counts(self.uses), renew=self._renewals())

    async def _settle(self) -> None:
        admits, releases, awaited, pauses = self._admits, self._releases, self._awaited, self._pauses
        self._admits, self._releases, self._awaited, self._pauses = [], [], [], set()
        turns, self._turns = self._turns, []
        now = time.time()
        batch: dict[str, Any] = {
            "admit": [self._describe(claim) for claim, _ in admits],
            "reserve": [turn for turn, _ in turns],
            "release": releases,
            "pause": {area: left for area in pauses if (left := self._paused_until[area] - now) > 0},
        }
        try:
            renew = self._renewals() if time.monotonic() >= self._renew_at else []
            if (verdicts := await self._ask(renew=renew, **batch)) is None:
                await self._restore()
                verdicts = await self._ask(**batch)
        except Exception as error:  # whatever it is, the calls that wait must get an answer
            self._lose(error)
            verdicts, admits, awaited = None, admits + self._admits, awaited + self._awaited
            turns, self._admits, self._awaited, self._turns = turns + self._turns, [], [], []
        for index, (claim, answer) in enumerate(admits):
            if answer.cancelled():
                self._releases += _slots(claim)
                continue
            try:
                if verdicts:
                    self._take(claim, verdicts[index])
                else:
                    self.admit_here(claim)
            except Stop as refusal:
                answer.set_exception(refusal)
            else:
                answer.set_result(None)
        for index, (turn, reserved) in enumerate(turns, len(admits)):
            if not reserved.cancelled():
                reserved.set_result(Wait(*verdicts[index]) if verdicts else self._reserve_here(turn, time.time()))
        for done in awaited:
            if not done.cancelled():
                done.set_result(None)

    def _renewals(self) -> list[Slot]:
        self._renew_at = time.monotonic() + _RENEW_SECONDS - 0.1
        return [slot for claim in self._running.values() for slot in _slots(claim)]

    async def _ask(self, **batch: Any) -> list[Any] | None:
        """Runs the script on a batch and returns its verdicts, or None if Redis has been emptied."""
        fixed = {"lease": LEASE_SECONDS, "tolerance": PACE_TOLERANCE}
        whole = {"admit": [], "reserve": [], "release": [], "pause": {}, "renew": [], **fixed, **batch}
        answer = await self._script(args=[dump_json(whole)])
        return None if answer is None else load_json(answer) or []

    def _describe(self, claim: Claim) -> list[Any]:
        allowances = []
        for allowed in claim.allowances:
            use = self.uses[allowed.counter]
            limits = (
                -1 if limit is None else limit for limit in (allowed.per_minute, allowed.per_day, allowed.concurrent)
            )
            allowances.append([allowed.counter, use.in_day if use.day == claim.day else 0, *limits])
        turn = claim.turn(claim.definition, LONGEST_DELAY)
        return [claim.uid.hex, str(claim.day), turn, claim.sends_at_once, allowances]

    def _take(self, claim: Claim, verdict: list[Any]) -> None:
        now = time.time()
        if verdict[0] == "upstream":
            raise too_soon(claim.definition, verdict[2])
        if verdict[0]:
            raise claim.refusal(verdict[0], verdict[1], now + verdict[2])
        _, claim.crowded, wait, counts = verdict
        self._enter(claim, Wait(*wait), now)
        for allowed, count in zip(claim.allowances, counts, strict=True):
            self.uses[allowed.counter].in_day = count


def _day_counts(uses: dict[str, Use]) -> list[tuple[str, str, int]]:
    return [(counter, str(use.day), use.in_day) for counter, use in uses.items() if use.in_day]


def _slots(claim: Claim) -> list[Slot]:
    return [(allowed.counter, claim.uid.hex) for allowed in claim.allowances]
