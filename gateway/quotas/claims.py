"""What a call asks of the quotas, and the words for refusing it."""

import math
import time
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from gateway.calls.outcomes import Stop
from gateway.models import Outcome
from gateway.serving.snapshots import Allowance, Caller, Offer, Snapshot

LONGEST_DELAY = 10.0  # seconds that a call waits for its turn at an upstream
PACE_TOLERANCE = 0.1  # seconds' worth of calls that may go at once


@dataclass(slots=True)
class Claim:
    tenant: Snapshot
    caller: Caller
    offer: Offer
    day: date
    uid: UUID
    delay: float = 0  # seconds to wait before sending, once admitted
    crowded: bool = False  # whether its slot may be the one that the next call needs
    allowances: tuple[Allowance, ...] = field(init=False)

    def __post_init__(self) -> None:
        own = self.caller.allowance
        self.allowances = (self.tenant.allowance, own) if own else (self.tenant.allowance,)

    @property
    def connection(self) -> str:
        return f"{self.tenant.allowance.counter}:{self.offer.api.connection_id}"

    @property
    def area(self) -> str:
        return f"{self.connection}:{self.offer.tool.operation.area}"

    @property
    def pace(self) -> tuple[str, float]:
        """The name of the limit that it keeps to, and the seconds between two calls; 0 if there is none."""
        pace = next(iter(self.offer.tool.operation.paces), None)
        return (f"{self.connection}:{pace.name}", 60 / pace.per_minute) if pace and self.offer.api.paced else ("", 0)

    def refusal(self, period: str, index: int, resets: float = 0) -> Stop:
        """`period` is a field of the allowance at `index`, or `upstream`."""
        if period == "upstream":
            message = f"The upstream asks for fewer calls to {self.offer.tool.operation.area}, so nothing was sent."
            return Stop(Outcome.PACED, f"{message} Try again in {max(1, math.ceil(resets - time.time())):,} s.")
        limit, whose = getattr(self.allowances[index], period), "key" if index else "store"
        message = f"This {whose}'s quota of {limit:,} calls {_PERIODS[period]} is used up, so nothing was sent."
        if period == "concurrent":
            return Stop(Outcome.OVER_QUOTA, f"{message} Try again when a running call ends.")
        resets = day_ends(self.day, self.tenant.zone) if period == "per_day" else resets
        moment, wait = datetime.fromtimestamp(math.ceil(resets), UTC), max(1, math.ceil(resets - time.time()))
        return Stop(Outcome.OVER_QUOTA, f"{message} It resets at {moment:%Y-%m-%dT%H:%M:%SZ}, in {wait:,} s.")


_PERIODS = {"per_day": "a day", "per_minute": "a minute", "concurrent": "at once"}


@dataclass(slots=True)
class Use:
    """A minute starts with its first call; a day is the tenant's calendar day."""

    day: date = date.min
    in_day: int = 0
    minute_ends: float = 0
    in_minute: int = 0
    running: int = 0

    def move_to(self, day: date, now: float) -> None:
        if day > self.day:
            self.day, self.in_day = day, 0
        if now >= self.minute_ends:
            self.in_minute = 0


def day_ends(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day + timedelta(days=1), datetime.min.time(), zone).timestamp()
