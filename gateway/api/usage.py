"""The management API's endpoints for a store's quota and daily usage."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from common.api.base import Strict, Values, operation
from gateway.call_log.usage import by_day, last_days
from gateway.runtime.scope import quota_use
from tenants.api.base import VIEWER, ScopedEndpoint
from tenants.models import Tenant


class QuotaUseSerializer(serializers.Serializer[Values]):
    per_minute = serializers.IntegerField(source="holder.per_minute", allow_null=True)
    per_day = serializers.IntegerField(source="holder.per_day", allow_null=True)
    concurrent = serializers.IntegerField(source="holder.concurrent", allow_null=True)
    in_minute = serializers.IntegerField()
    in_day = serializers.IntegerField()
    running = serializers.IntegerField()
    minute_resets = serializers.DateTimeField(allow_null=True, help_text="Null until a call starts a minute.")
    day_resets = serializers.DateTimeField()


class KeyQuotaSerializer(QuotaUseSerializer):
    id = serializers.IntegerField(source="holder.id")
    name = serializers.CharField(source="holder.name")
    portfolio = serializers.CharField(
        source="holder.portfolio.slug", allow_null=True, help_text="The slug of the portfolio whose key it is."
    )


class QuotaSerializer(QuotaUseSerializer):
    keys = KeyQuotaSerializer(many=True, help_text="Those that have a quota of their own.")


class PeriodSerializer(Strict):
    days = serializers.IntegerField(min_value=1, max_value=366, default=30, help_text="Ending today.")


class DaySerializer(serializers.Serializer[Values]):
    day = serializers.DateField(help_text="In the store's time zone.")
    calls = serializers.IntegerField(source="totals.calls")
    errors = serializers.IntegerField(source="totals.errors")  # type: ignore[assignment]  # DRF moves fields off the class
    mean_milliseconds = serializers.IntegerField(source="totals.latency")
    quota_percent = serializers.IntegerField(source="totals.quota")


class UsageSerializer(serializers.Serializer[Values]):
    days = DaySerializer(many=True)


@extend_schema(tags=["Quotas and usage"])
class Usage(ScopedEndpoint):
    @operation("Get a store's quota and its use now", VIEWER, gives=QuotaSerializer)
    def get_quota(self) -> Values:
        """The limits and live counts of the store and its keys. To change a limit, change the store."""
        live = self.store.keys.filter(revoked_at=None).select_related("portfolio")
        keys = list(live.exclude(per_minute=None, per_day=None, concurrent=None))
        uses = zip([self.store, *keys], quota_use(self.store, keys), strict=True)
        of_store, *of_keys = (asdict(use) | {"holder": holder} for holder, use in uses)
        return of_store | {"keys": of_keys}

    @operation("Get a store's daily usage", VIEWER, query=PeriodSerializer, gives=UsageSerializer)
    def get_usage(self, values: Values) -> Values:
        days = by_day(Tenant.objects.filter(pk=self.store.pk), last_days([self.store], values["days"]))
        return {"days": [{"day": day, "totals": totals} for day, totals in days.items()]}


urlpatterns = [
    Usage.at("tenants/<slug:tenant>/quota/", "quota", get="get_quota"),
    Usage.at("tenants/<slug:tenant>/usage/", "usage", get="get_usage"),
]
