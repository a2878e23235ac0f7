"""Tools and their overrides."""

from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django_filters import filters
from django_filters.rest_framework.filterset import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from common.api.base import STAFF, SUPERUSER, Endpoint, StrictModel, Values, operation
from specs.catalog.overrides import override_tool
from specs.models import Risk, Tool


class OverridesSerializer(StrictModel):
    """What replaces the source's values. Empty text or null keeps the source's."""

    class Meta:
        model = Tool
        fields = Tool.OVERRIDES


class ToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    api = serializers.CharField()
    title = serializers.CharField(source="operation.title")
    area = serializers.CharField(source="operation.area")
    method = serializers.CharField(source="operation.route.method")
    path = serializers.CharField(source="operation.route.path")
    risk = serializers.ChoiceField(Risk.values, source="operation.risk")
    restricted = serializers.BooleanField(source="operation.restricted", help_text="No wildcard switches it on.")

    def to_representation(self, tool: Tool) -> Any:
        return super().to_representation(self.facts(tool))

    def facts(self, tool: Tool) -> Values:
        assert tool.serving
        return {"name": tool.name, "api": tool.api.slug, "operation": tool.overridden(tool.serving.operation)}


class ToolDetailSerializer(ToolSerializer):
    description = serializers.CharField(source="operation.description")
    input_schema = serializers.DictField(source="operation.advertised")
    overrides = OverridesSerializer()

    def facts(self, tool: Tool) -> Values:
        return super().facts(tool) | {"overrides": tool}


class ToolFilter(FilterSet):
    api = filters.CharFilter("api__slug", help_text="An API's slug.")
    area = filters.CharFilter("serving__area")
    risk = filters.ChoiceFilter(choices=Risk.choices, method="with_risk")
    search = filters.CharFilter(method="with_text", help_text="Part of the name, title or path.")

    def with_risk(self, tools: QuerySet[Tool], _name: str, risk: str) -> QuerySet[Tool]:
        return tools.filter(Q(risk=risk) | Q(risk="", serving__risk=risk))

    def with_text(self, tools: QuerySet[Tool], _name: str, text: str) -> QuerySet[Tool]:
        fields = ("name", "title", "serving__title", "serving__path")
        return tools.filter(Q(*((f"{field}__icontains", text) for field in fields), _connector=Q.OR))


def serving_tools() -> QuerySet[Tool]:
    return Tool.objects.filter(retired_at=None, serving__isnull=False).select_related("serving", "api")


@extend_schema(tags=["Tools"])
class Tools(Endpoint):
    queryset = Tool.objects.none()
    filterset_class = ToolFilter
    ordering = ("name",)

    @operation("List tools", STAFF, lists=ToolSerializer)
    def list_tools(self) -> QuerySet[Tool]:
        """Every tool that a store can switch on."""
        return serving_tools()

    @operation("Get a tool", STAFF, gives=ToolDetailSerializer)
    def get_tool(self) -> Tool:
        return self._tool()

    @operation("Override a tool", SUPERUSER, takes=OverridesSerializer, gives=ToolDetailSerializer)
    def override_tool(self, values: Values) -> Tool:
        """Replaces its title, description, risk or annotations in every store, across refreshes.

        A lowered risk ends when the tool gets another method or path, or a higher risk.
        """
        override_tool(self._tool(), values, actor=self.actor)
        return self._tool()

    def _tool(self) -> Tool:
        return get_object_or_404(serving_tools(), name=self.kwargs["tool"])


urlpatterns = [
    Tools.at("tools/", "tools", get="list_tools"),
    Tools.at("tools/<slug:tool>/", "tool", get="get_tool", patch="override_tool"),
]
