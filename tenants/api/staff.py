"""Endpoints for the caller, a store's staff and its invitations."""

from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from common.api.base import STAFF, Strict, StrictModel, Values, operation
from tenants.access.roles import may_add_stores
from tenants.api.base import OWNER, VIEWER, RoleField, ScopedEndpoint
from tenants.models import Invitation, Membership
from tenants.staff.invitations import cancel_invitation, email_invitation, invite
from tenants.staff.memberships import colleagues_of, set_role


class CallerSerializer(serializers.Serializer[Values]):
    username = serializers.CharField(source="token.user.username")
    is_superuser = serializers.BooleanField(source="token.user.is_superuser")
    may_add_stores = serializers.BooleanField()
    token_name = serializers.CharField(source="token.name")
    token_expires_at = serializers.DateTimeField(source="token.expires_at")


class MemberSerializer(Strict):
    username = serializers.CharField(source="user.username", read_only=True)
    email = serializers.CharField(source="user.email", read_only=True)
    is_active = serializers.BooleanField(source="user.is_active", read_only=True)
    role = RoleField()


class InvitationSerializer(StrictModel):
    role = RoleField()
    invited_by = serializers.CharField(read_only=True)

    class Meta:
        model = Invitation
        fields = ["id", "email", "role", "invited_by", "expires_at"]
        read_only_fields = ["expires_at"]


class NewInvitationSerializer(serializers.Serializer[Values]):
    link = serializers.CharField(help_text="Gives the role to whoever opens it, once. It cannot be read again.")
    emailed = serializers.BooleanField()
    invitation = InvitationSerializer()


@extend_schema(tags=["Staff"])
class Staff(ScopedEndpoint):
    queryset = Membership.objects.none()
    ordering = ("id",)

    @operation("Get who you are", STAFF, gives=CallerSerializer)
    def get_me(self) -> Values:
        """Returns the owner of this token, and when the token expires."""
        return {"token": self.request.auth, "may_add_stores": may_add_stores(self.actor)}

    @operation("List a store's staff", VIEWER, lists=MemberSerializer)
    def list_staff(self) -> QuerySet[Membership]:
        return self.store.memberships.select_related("user")

    @operation("Give a person a role", OWNER, takes=MemberSerializer, gives=MemberSerializer, restricted=True)
    def set_role(self, values: Values) -> Membership:
        """Adds someone who shares a store with you, or changes their role. Anyone else needs an invitation."""
        user = get_object_or_404(colleagues_of(self.actor), username=self.kwargs["username"])
        set_role(self.store, user, values["role"], actor=self.actor)
        return self.store.memberships.get(user=user)

    @operation("Remove a person from a store", OWNER)
    def remove_staff(self) -> None:
        """Removes a person, and ends their keys to the store, those they made, and invitations to or from them."""
        membership = get_object_or_404(self.store.memberships.all(), user__username=self.kwargs["username"])
        set_role(self.store, membership.user, None, actor=self.actor)

    @operation("List a store's invitations", OWNER, lists=InvitationSerializer)
    def list_invitations(self) -> QuerySet[Invitation]:
        return self.store.invitations.select_related("invited_by")

    @operation(
        "Invite a person", OWNER, takes=InvitationSerializer, gives=NewInvitationSerializer, status=201, restricted=True
    )
    def create_invitation(self, values: Values) -> Values:
        """Makes a one-time link that gives a role, and emails it if the server can send mail."""
        invitation, link = invite(self.store, **values, actor=self.actor)
        emailed = bool(settings.EMAIL_URL) and email_invitation(invitation, link)
        return {"invitation": invitation, "link": link, "emailed": emailed}

    @operation("Cancel an invitation", OWNER)
    def cancel_invitation(self) -> None:
        cancel_invitation(get_object_or_404(self.store.invitations.all(), pk=self.kwargs["id"]), actor=self.actor)


urlpatterns = [
    Staff.at("me/", "me", get="get_me"),
    Staff.at("tenants/<slug:tenant>/staff/", "staff", get="list_staff"),
    Staff.at("tenants/<slug:tenant>/staff/<str:username>/", "member", put="set_role", delete="remove_staff"),
    Staff.at("tenants/<slug:tenant>/invitations/", "invitations", get="list_invitations", post="create_invitation"),
    Staff.at("tenants/<slug:tenant>/invitations/<int:id>/", "invitation", delete="cancel_invitation"),
]
