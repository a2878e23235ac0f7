"""Figures from the daily totals. None of them reads the call log, so they cost the same however long it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import F, Max, QuerySet, Sum
from django.db.models.functions import NullIf
from django.utils import timezone

from gateway.models import DailyUsage
from tenants.models import Tenant

_SUMS = (Sum("calls"), Sum("errors"), Sum("milliseconds"))


@dataclass(frozen=True)
class Totals:
    calls: int = 0
    errors: int = 0
    milliseconds: int = 0
    quota: int = 0  # of a day: the highest percentage of its daily quota that a store used

    @property
    def latency(self) -> int:
        """Returns the mean time of a call, in milliseconds."""
        return round(self.milliseconds / self.calls) if self.calls else 0

    @property
    def error_rate(self) -> float:
        return 100 * self.errors / self.calls if self.calls else 0


def last_days(stores: Sequence[Tenant], count: int) -> list[date]:
    """Returns `count` days, ending on the latest that has begun in any of the stores."""
    last = max((store.today() for store in stores), default=timezone.localdate())
    return [last - timedelta(days=ago) for ago in reversed(range(count))]


def by_day(stores: QuerySet[Tenant], days: list[date]) -> dict[date, Totals]:
    share = Max(F("charged") * 100 / NullIf("tenant__per_day", 0, output_field=DailyUsage._meta.get_field("calls")))
    rows = _within(stores, days).values_list("day").annotate(*_SUMS, quota=share)
    return dict.fromkeys(days, Totals()) | {day: Totals(*(int(n or 0) for n in numbers)) for day, *numbers in rows}


def by_store(stores: QuerySet[Tenant], days: list[date]) -> dict[int, Totals]:
    rows = _within(stores, days).values_list("tenant").annotate(*_SUMS)
    return defaultdict(Totals, {pk: Totals(*map(int, numbers)) for pk, *numbers in rows})


def calls_a_day(stores: Sequence[Tenant], days: list[date]) -> dict[int, list[int]]:
    calls = {(pk, day): count for pk, day, count in _within(stores, days).values_list("tenant", "day", "calls")}
    return {store.pk: [calls.get((store.pk, day), 0) for day in days] for store in stores}


def quota_spent_today(stores: Sequence[Tenant]) -> dict[int, int]:
    """Returns the percentage of its daily quota that each store has used today, by store id."""
    today = {store.pk: store.today() for store in stores}
    rows = DailyUsage.objects.filter(day__in=set(today.values())).values_list("tenant", "day", "charged")
    charged = {pk: count for pk, day, count in rows if today.get(pk) == day}
    return {store.pk: percent(charged.get(store.pk, 0), store.per_day) for store in stores}


def percent(used: int, limit: int) -> int:
    return min(100, 100 * used // limit) if limit else 100


def _within(stores: QuerySet[Tenant] | Sequence[Tenant], days: list[date]) -> QuerySet[DailyUsage]:
    return DailyUsage.objects.filter(tenant__in=stores, day__range=(days[0], days[-1]))
