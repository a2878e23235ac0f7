"""Counts each tenant's calls against its quota, in this process."""

import math
import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Count, Min
from django.utils import timezone

from gateway.calls.outcomes import Stop
from gateway.models import Call, DailyUsage, Outcome
from gateway.serving.snapshots import Snapshot


@dataclass
class _Counter:
    """A minute starts with its first call; a day is the tenant's calendar day."""

    minute_ends: float = 0
    in_minute: int = 0
    day: date = date.min
    in_day: int = 0
    running: int = 0


def day_ends(day: date, zone: ZoneInfo) -> float:
    return datetime.combine(day + timedelta(days=1), datetime.min.time(), zone).timestamp()


def over_quota(limit: int, period: str, resets: float | None) -> Stop:
    message = f"This store's quota of {limit:,} calls {period} is used up, so nothing was sent."
    if resets is None:
        return Stop(Outcome.OVER_QUOTA, f"{message} Try again when a running call ends.")
    moment = datetime.fromtimestamp(math.ceil(resets), UTC)
    wait = max(1, math.ceil(resets - time.time()))
    return Stop(Outcome.OVER_QUOTA, f"{message} It resets at {moment:%Y-%m-%dT%H:%M:%SZ}, in {wait:,} s.")


class LocalQuotas:
    def __init__(self) -> None:
        self._counters: dict[int, _Counter] = {}

    def restore(self) -> None:
        """Takes up the counts of the process that served before. Runs in a database thread."""
        now = timezone.now()
        for usage in DailyUsage.objects.filter(day__gte=now.date() - timedelta(days=1)).order_by("day"):
            self._counters[usage.tenant_id] = _Counter(day=usage.day, in_day=usage.charged)
        recent = Call.objects.filter(at__gt=now - timedelta(minutes=1), charged=True).order_by()
        for row in recent.values("tenant_id").annotate(calls=Count("pk"), first=Min("at")):
            counter = self._counters.setdefault(row["tenant_id"], _Counter())
            counter.minute_ends, counter.in_minute = row["first"].timestamp() + 60, row["calls"]

    def admit(self, tenant: Snapshot) -> None:
        """Takes one call from the quota, or refuses it. Each admitted call is released."""
        counter, allowed, now = self._counters.setdefault(tenant.id, _Counter()), tenant.allowance, time.time()
        if (today := datetime.fromtimestamp(now, tenant.zone).date()) > counter.day:
            counter.day, counter.in_day = today, 0
        if now >= counter.minute_ends:
            counter.minute_ends, counter.in_minute = now + 60, 0
        if counter.in_day >= allowed.per_day:
            raise over_quota(allowed.per_day, "a day", day_ends(counter.day, tenant.zone))
        if counter.in_minute >= allowed.per_minute:
            raise over_quota(allowed.per_minute, "a minute", counter.minute_ends)
        if counter.running >= allowed.concurrent:
            raise over_quota(allowed.concurrent, "at once", None)
        counter.in_day += 1
        counter.in_minute += 1
        counter.running += 1

    def release(self, tenant: Snapshot) -> None:
        self._counters[tenant.id].running -= 1
