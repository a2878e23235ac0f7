"""The base view, permissions and fields of the endpoints for stores."""

from contextlib import ExitStack
from functools import cached_property
from typing import Any

from django.db import models
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from common.api.base import Endpoint, Need, StrictModel
from common.errors import ConfigError
from tenants.access.approvers import add_approved_stores
from tenants.access.middleware import scope_of
from tenants.access.roles import has_role, stores_of
from tenants.models import Role, Tenant, ToolSet
from tenants.staff.memberships import role_name
from tenants.tools.toolsets import toolsets_named


class ScopedEndpoint(Endpoint):
    """Runs in the tenant scope of the token's owner, whatever session the request also carries."""

    def dispatch(self, *args: Any, **options: Any) -> Any:
        with ExitStack() as self._scope:
            return super().dispatch(*args, **options)

    def initial(self, *args: Any, **options: Any) -> None:
        super().initial(*args, **options)
        self._scope.enter_context(scope_of(self.actor))
        add_approved_stores(self.request, self.actor)

    @cached_property
    def store(self) -> Tenant:
        return self.store_named(self.kwargs["tenant"])

    def store_named(self, slug: str) -> Tenant:
        return get_object_or_404(stores_of(self.actor), slug=slug)


def _role(role: Role, who: str) -> Need:
    return Need(who, lambda view: has_role(view.actor, view.store, role))


VIEWER = _role(Role.VIEWER, "any of the store's staff")
OPERATOR = _role(Role.OPERATOR, "an operator or owner of the store")
OWNER = _role(Role.OWNER, "an owner of the store")


class Count(serializers.IntegerField):
    """A whole number. The stock field takes the text "200.000" for 200."""

    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str) and ("." in data or "," in data):
            raise serializers.ValidationError("Give a whole number, with no separators.")
        return int(super().to_internal_value(data))


class WithCounts(StrictModel):
    serializer_field_mapping = StrictModel.serializer_field_mapping | dict.fromkeys(
        [models.PositiveIntegerField, models.PositiveBigIntegerField], Count
    )


class RoleField(serializers.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__([role_name(role) for role in Role], **options)

    def to_internal_value(self, data: Any) -> Any:
        return Role[super().to_internal_value(data).upper()].value

    def to_representation(self, role: int | str) -> str:
        return role_name(int(role)) or ""


class ToolSetNames(serializers.ListField):
    child = serializers.CharField()

    def to_internal_value(self, data: Any) -> list[ToolSet]:
        try:
            return toolsets_named(super().to_internal_value(data))
        except ConfigError as error:
            raise serializers.ValidationError(str(error)) from None

    def to_representation(self, toolsets: Any) -> list[str]:
        return [toolset.name for toolset in toolsets.all()]
