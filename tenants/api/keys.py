"""Endpoints that list, create and revoke a store's keys."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters import filters
from django_filters.rest_framework.filterset import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from common.api.base import Values, operation
from common.errors import ConfigError
from tenants.api.base import OPERATOR, VIEWER, ScopedEndpoint, ToolSetNames, WithCounts
from tenants.models import QUOTA_FIELDS, Key, Portfolio
from tenants.staff.keys import create_key, key_states, possible_owners, revoke_key


class KeySerializer(WithCounts):
    owner = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The username of the person with whose membership it ends: yours unless given. Null for a service.",
    )
    maker = serializers.CharField(
        read_only=True,
        allow_null=True,
        help_text="Who made it, if it ends with their membership too. A service's key that an owner made does not.",
    )
    portfolio = serializers.SlugRelatedField[Portfolio](
        "slug", read_only=True, allow_null=True, help_text="The portfolio whose URL it opens, or null for a store's."
    )
    toolsets = ToolSetNames(
        required=False, allow_empty=False, help_text="Narrows it to these of the store's tool sets."
    )

    class Meta:
        model = Key
        fields = [
            *("id", "name", "prefix", "owner", "maker", "read_only", "narrowed", "toolsets", *QUOTA_FIELDS),
            *("created_at", "expires_at", "revoked_at", "last_used_at", "portfolio"),
        ]


class NewKeySerializer(serializers.Serializer[Values]):
    secret = serializers.CharField(help_text="What the agent presents. It cannot be read again.")
    mcp_url = serializers.CharField()
    key = KeySerializer()


class KeyFilter(FilterSet):
    name = filters.CharFilter()
    state = filters.ChoiceFilter(choices=[(each, each) for each in key_states()], method="in_state")

    def in_state(self, keys: QuerySet[Key], _name: str, state: str) -> QuerySet[Key]:
        return keys.filter(key_states()[state])


def take_owner(values: Values, maker: User, people: QuerySet[User]) -> User | None:
    """Removes `owner` from a new key's values, and returns that one of `people`, or None for a service."""
    name = values.pop("owner", maker.username)
    owner = people.filter(username=name).first()
    if name and not owner:
        raise ConfigError(f"{name} is not on the staff here.", field="owner")
    return owner


@extend_schema(tags=["Keys"])
class Keys(ScopedEndpoint):
    queryset = Key.objects.none()
    filterset_class = KeyFilter

    @operation("List a store's keys", VIEWER, lists=KeySerializer)
    def list_keys(self) -> QuerySet[Key]:
        return self.store.keys.select_related("owner", "maker", "portfolio").prefetch_related("toolsets")

    @operation("Make a key", OPERATOR, takes=KeySerializer, gives=NewKeySerializer, status=201, restricted=True)
    def create_key(self, values: Values) -> Values:
        """Makes a key for an agent, and returns its secret this once. A viewer's key only reads."""
        owner = take_owner(values, self.actor, possible_owners(self.store, self.actor))
        key, secret = create_key(self.store, **values, owner=owner, actor=self.actor)
        return {"key": key, "secret": secret, "mcp_url": self.store.mcp_url}

    @operation("Get a key", VIEWER, gives=KeySerializer)
    def get_key(self) -> Key:
        return self._key()

    @operation("Revoke a key", OPERATOR)
    def revoke_key(self) -> None:
        """Revokes a key, which stops working within 2 seconds. A portfolio's key loses only this store."""
        revoke_key(self._key(), actor=self.actor)

    def _key(self) -> Key:
        return get_object_or_404(self.store.keys.all(), pk=self.kwargs["id"])


urlpatterns = [
    Keys.at("tenants/<slug:tenant>/keys/", "keys", get="list_keys", post="create_key"),
    Keys.at("tenants/<slug:tenant>/keys/<int:id>/", "key", get="get_key", delete="revoke_key"),
]
