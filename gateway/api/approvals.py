"""The management API's endpoints for reading and deciding held writes."""

from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_filters import filters
from django_filters.rest_framework.filterset import FilterSet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers

from common.api.base import STAFF, Strict, StrictModel, Values, operation
from common.errors import ConfigError
from gateway.approvals.deciding import approve, reject
from gateway.approvals.status import approvals_of, operated_by, result_for_staff, shown_of, status_of
from gateway.models import Approval
from tenants.api.base import OPERATOR, VIEWER, ScopedEndpoint
from tenants.models import Tenant

Status = Approval.Status


class ApprovalSerializer(StrictModel):
    id = serializers.UUIDField(source="uid")
    tenant = serializers.CharField(source="tenant.slug")
    status = serializers.SerializerMethodField()
    call_id = serializers.UUIDField(source="call_uid", allow_null=True, help_text="The call that carried it out.")

    class Meta:
        model = Approval
        fields = [
            *("id", "tenant", "caller", "tool", "risk", "status", "created_at", "expires_at"),
            *("decided_by", "decided_at", "reason", "call_id", "repeats", "replaced_by"),
        ]
        extra_kwargs = {
            "repeats": {"help_text": "The call that lately did the same, or whose outcome is unknown."},
            "replaced_by": {"help_text": "Its caller's newer request or call for the same fields."},
        }

    @extend_schema_field(serializers.ChoiceField(Status.choices))
    def get_status(self, approval: Approval) -> str:
        return status_of(approval).value


class ApprovalDetailSerializer(ApprovalSerializer):
    write = serializers.SerializerMethodField(
        help_text="Its `arguments`, `request` and `changes`, masked as in the admin. Null once no longer kept."
    )
    result = serializers.SerializerMethodField(
        help_text="The text blocks of the answer, once it has run. Not for viewers."
    )

    class Meta(ApprovalSerializer.Meta):
        fields = [*ApprovalSerializer.Meta.fields, "write", "result"]

    def get_write(self, approval: Approval) -> dict[str, Any] | None:
        return shown_of(approval)

    def get_result(self, approval: Approval) -> list[str] | None:
        result = result_for_staff(approval, operated_by(self.context["view"].actor))
        return result.blocks if result else None


class DecisionSerializer(Strict):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=500, help_text="The agent can read it.")


class ApprovalFilter(FilterSet):
    tenant = filters.CharFilter("tenant__slug", help_text="A store's slug.")
    tool = filters.CharFilter()
    status = filters.ChoiceFilter(choices=Status.choices, method="with_status")

    def with_status(self, approvals: QuerySet[Approval], _name: str, status: str) -> QuerySet[Approval]:
        late = Q(status=Status.PENDING, expires_at__lte=timezone.now())
        return approvals.filter(Q(status=status) | late if status == Status.EXPIRED else Q(status=status) & ~late)


@extend_schema(tags=["Approvals"])
class Approvals(ScopedEndpoint):
    queryset = Approval.objects.none()
    filterset_class = ApprovalFilter

    @cached_property
    def approval(self) -> Approval:
        return get_object_or_404(approvals_of(self.actor), uid=self.kwargs["id"])

    @cached_property
    def store(self) -> Tenant:
        return self.approval.tenant

    @operation("List approvals", STAFF, lists=ApprovalSerializer)
    def list_approvals(self) -> QuerySet[Approval]:
        """The held writes of your stores, newest first. Those with the status `pending` wait for a decision."""
        return approvals_of(self.actor).defer("encrypted_request", "encrypted_result")

    @operation("Get an approval", VIEWER, gives=ApprovalDetailSerializer)
    def get_approval(self) -> Approval:
        """What a held write would send, and what came of it."""
        return self.approval

    @operation(
        "Approve a held write", OPERATOR, takes=DecisionSerializer, gives=ApprovalDetailSerializer, restricted=True
    )
    def approve_write(self, values: Values) -> Approval:
        """Sends it, at most once. `status` then says whether it is `done`, `failed` or `unknown`."""
        result = approve(self.approval, actor=self.actor, **values)
        if result.repeats:
            raise ConfigError(result.blocks[0])
        if self.approval.status == Status.PENDING:
            raise ConfigError(f"Nothing was sent ({result.outcome.label}). It still waits, so approve it again later.")
        return self.approval

    @operation(
        "Reject a held write", OPERATOR, takes=DecisionSerializer, gives=ApprovalDetailSerializer, restricted=True
    )
    def reject_write(self, values: Values) -> Approval:
        reject(self.approval, actor=self.actor, **values)
        return self.approval


urlpatterns = [
    Approvals.at("approvals/", "approvals", get="list_approvals"),
    Approvals.at("approvals/<uuid:id>/", "approval", get="get_approval"),
    Approvals.at("approvals/<uuid:id>/approve/", "approval_approve", post="approve_write"),
    Approvals.at("approvals/<uuid:id>/reject/", "approval_reject", post="reject_write"),
]
