"""Endpoints for portfolios and their keys. Each shows only the stores in which the token's owner has a role."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from common.api.base import STAFF, Need, StrictModel, Values, operation
from tenants.api.base import ScopedEndpoint
from tenants.api.keys import KeyFilter, KeySerializer, NewKeySerializer, take_owner
from tenants.models import Key, Portfolio
from tenants.staff.portfolio_keys import PortfolioKey, create_portfolio_key, keys_seen_by, revoke_portfolio_key
from tenants.stores import portfolios

STAFF_OF_ONE = Need("the staff of any of its stores", lambda view: bool(view.portfolio))
OPERATOR_OF_ONE = Need(
    "an operator or owner of any of its stores", lambda view: portfolios.may_make_keys(view.actor, view.portfolio)
)
AN_OWNER = Need("a store's owner", lambda view: bool(view.portfolio) and portfolios.owns_a_store(view.actor))
OWNER_OF_ALL = Need("an owner of all of its stores", lambda view: portfolios.owns_whole(view.actor, view.portfolio))


class StoreSlugs(serializers.ListField):
    child = serializers.CharField(max_length=50)

    def get_attribute(self, portfolio: Portfolio) -> list[str]:
        stores = portfolios.stores_seen_by(self.context["view"].actor, portfolio)
        return list(stores.order_by("slug").values_list("slug", flat=True))


class PortfolioSerializer(StrictModel):
    mcp_url = serializers.CharField(read_only=True)
    tenants = StoreSlugs(required=False, help_text="The slugs of its stores in which you have a role.")

    class Meta:
        model = Portfolio
        fields = ["slug", "name", "mcp_url", "tenants"]


class PortfolioChangeSerializer(PortfolioSerializer):
    class Meta(PortfolioSerializer.Meta):
        read_only_fields = ["slug"]


class PortfolioKeySerializer(KeySerializer):
    id = serializers.UUIDField(source="shared_id", read_only=True)
    tenants = serializers.SerializerMethodField(help_text="The slugs of your stores that it reaches.")

    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "tenants"]

    def to_representation(self, part: Key) -> Any:
        return super().to_representation(self._key_of(part).whole)

    def get_tenants(self, part: Key) -> list[str]:
        return [store.slug for store in self._key_of(part).stores]

    def _key_of(self, part: Key) -> PortfolioKey:
        key: PortfolioKey = self.context["view"].keys[part.shared_id]
        return key


class NewPortfolioKeySerializer(NewKeySerializer):
    key = PortfolioKeySerializer()


class PortfolioEndpoint(ScopedEndpoint):
    @cached_property
    def portfolio(self) -> Portfolio:
        return get_object_or_404(portfolios.portfolios_of(self.actor), slug=self.kwargs["portfolio"])


@extend_schema(tags=["Portfolios"])
class Portfolios(PortfolioEndpoint):
    queryset = Portfolio.objects.none()
    ordering = ("slug",)

    @operation("List portfolios", STAFF, lists=PortfolioSerializer)
    def list_portfolios(self) -> QuerySet[Portfolio]:
        """Lists the portfolios that have a store of yours. A portfolio serves several stores at one MCP URL."""
        return portfolios.portfolios_of(self.actor)

    @operation("Add a portfolio", STAFF, takes=PortfolioSerializer, gives=PortfolioSerializer, status=201)
    def add_portfolio(self, values: Values) -> Portfolio:
        """Adds a portfolio of stores that you own."""
        stores = portfolios.stores_named(values.get("tenants", []), self.actor)
        return portfolios.create_portfolio(values["slug"], values.get("name", ""), stores, actor=self.actor)

    @operation("Get a portfolio", STAFF_OF_ONE, gives=PortfolioSerializer)
    def get_portfolio(self) -> Portfolio:
        return self.portfolio

    # Restricted, as adding a store gives it keys.
    @operation(
        "Change a portfolio", AN_OWNER, takes=PortfolioChangeSerializer, gives=PortfolioSerializer, restricted=True
    )
    def update_portfolio(self, values: Values) -> Portfolio:
        """Changes a portfolio. `tenants` replaces those of its stores in which you have a role, and the others stay.

        Adding or removing a store takes its owner, and renaming an owner of all. Its keys reach a store that is added.
        """
        with transaction.atomic():
            if "name" in values:
                portfolios.rename_portfolio(self.portfolio, values["name"], actor=self.actor)
            if "tenants" in values:
                stores = portfolios.stores_named(values["tenants"], self.actor)
                portfolios.set_stores(self.portfolio, stores, actor=self.actor)
        return self.portfolio

    @operation("Delete a portfolio", OWNER_OF_ALL)
    def delete_portfolio(self) -> None:
        """Deletes a portfolio with its keys and apps. Its stores and their own keys stay."""
        portfolios.delete_portfolio(self.portfolio, actor=self.actor)


@extend_schema(tags=["Portfolios"])
class PortfolioKeys(PortfolioEndpoint):
    queryset = Key.objects.none()
    filterset_class = KeyFilter
    ordering = ("-created_at",)  # the same in all of a key's parts

    @cached_property
    def keys(self) -> dict[UUID | None, PortfolioKey]:
        return {key.first.shared_id: key for key in keys_seen_by(self.actor, self.portfolio)}

    @operation("List a portfolio's keys", STAFF_OF_ONE, lists=PortfolioKeySerializer)
    def list_portfolio_keys(self) -> QuerySet[Key]:
        """Lists the keys that reach or reached your stores, with their state and last use in those."""
        return Key.objects.filter(pk__in=[key.first.pk for key in self.keys.values()])

    @operation(
        "Make a portfolio's key",
        OPERATOR_OF_ONE,
        takes=PortfolioKeySerializer,
        gives=NewPortfolioKeySerializer,
        status=201,
        restricted=True,
    )
    def create_portfolio_key(self, values: Values) -> Values:
        """Makes a key, and returns its secret this once. Its own quota counts in each store.

        It reaches the stores where both you and its person are staff. A service's takes an owner of every store.
        """
        owner = take_owner(values, self.actor, portfolios.possible_key_owners(self.portfolio, self.actor))
        key, secret = create_portfolio_key(self.portfolio, **values, owner=owner, actor=self.actor)
        return {"key": key.first, "secret": secret, "mcp_url": self.portfolio.mcp_url}

    @operation("Revoke a portfolio's key", STAFF_OF_ONE)
    def revoke_portfolio_key(self) -> None:
        """Revokes a key in each store where you are an operator or owner, or everywhere if it is your own."""
        if self.kwargs["id"] not in self.keys:
            raise Http404
        revoke_portfolio_key(self.portfolio, self.kwargs["id"], actor=self.actor)


_ONE = "portfolios/<slug:portfolio>/"
urlpatterns = [
    Portfolios.at("portfolios/", "portfolios", get="list_portfolios", post="add_portfolio"),
    Portfolios.at(_ONE, "portfolio", get="get_portfolio", patch="update_portfolio", delete="delete_portfolio"),
    PortfolioKeys.at(f"{_ONE}keys/", "portfolio_keys", get="list_portfolio_keys", post="create_portfolio_key"),
    PortfolioKeys.at(f"{_ONE}keys/<uuid:id>/", "portfolio_key", delete="revoke_portfolio_key"),
]
