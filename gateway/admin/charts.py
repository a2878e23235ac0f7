"""Daily figures as bar charts, which templates/gateway/activity/charts.html draws."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from gateway.call_log.usage import Totals

PERIODS = (7, 30, 90)


@dataclass(frozen=True)
class Bar:
    day: date
    value: int
    height: int  # out of 100


@dataclass(frozen=True)
class Chart:
    title: str
    figure: int
    caption: str
    unit: str
    tone: str
    top: int
    bars: list[Bar]

    @property
    def peak(self) -> Bar:
        return max(self.bars, key=lambda bar: bar.value)


def period_of(request: HttpRequest) -> int:
    return next((days for days in PERIODS if str(days) == request.GET.get("days")), 30)


def sparkline(values: list[int]) -> str:
    """Returns the SVG path of a small bar chart with no labels."""
    top = max(values)
    return "".join(f"M{x} 0h.8v{_height(value, top)}h-.8z" for x, value in enumerate(values) if value)


def charts_context(days: dict[date, Totals], *, many_stores: bool) -> dict[str, Any]:
    def chart(title: str, name: str, caption: str, unit: str = "", tone: str = "", least_top: int = 1) -> Chart:
        values = [getattr(totals, name) for totals in days.values()]
        top = max(*values, least_top)
        bars = [Bar(day, value, _height(value, top)) for day, value in zip(days, values, strict=True)]
        return Chart(title, getattr(whole, name), caption, unit, tone, top, bars)

    whole = Totals(
        sum(day.calls for day in days.values()),
        sum(day.errors for day in days.values()),
        sum(day.milliseconds for day in days.values()),
        max(day.quota for day in days.values()),
    )
    quota_caption = _("at most, in any store") if many_stores else _("on the busiest day")
    charts = [
        chart(_("Calls"), "calls", _("in all")),
        chart(_("Errors"), "errors", _("in all"), tone="bad"),
        chart(_("Latency"), "latency", _("on average"), " ms", "info"),
        chart(_("Daily quota used"), "quota", quota_caption, "%", "warn", least_top=100),
    ]
    return {"charts": charts, "days": list(days.items()), "whole": whole, "period": len(days), "periods": PERIODS}


def _height(value: int, top: int) -> int:
    """Returns a bar's height out of 100. Any value above zero gets a visible bar."""
    return max(2, round(100 * value / top)) if value else 0
