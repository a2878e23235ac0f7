"""Writes that are held for a person's approval."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from specs.models import Risk
from tenants.models import InScope, Tenant


class Approval(models.Model):
    """A write that is held for a person's decision, with its outcome once decided."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        RUNNING = "running", _("Being sent")
        DONE = "done", _("Approved and done")
        FAILED = "failed", _("Approved, but not done")
        UNKNOWN = "unknown", _("Outcome unknown")
        REJECTED = "rejected", _("Rejected")
        EXPIRED = "expired", _("Expired")
        REPLACED = "replaced", _("Replaced by a newer one")
        CANCELLED = "cancelled", _("Cancelled")

    uid = models.UUIDField(_("id"), default=uuid.uuid4, unique=True, editable=False)
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="approvals", verbose_name=_("store"))
    caller = models.CharField(_("caller"), max_length=200)
    caller_identity = models.CharField(max_length=40)
    tool = models.CharField(_("tool"), max_length=64)
    risk = models.CharField(_("risk"), max_length=11, choices=Risk)
    fingerprint = models.CharField(max_length=64)  # of the caller and the request, keyed so that it reveals neither
    encrypted_request = models.TextField(blank=True)  # emptied when it has been kept long enough
    encrypted_result = models.TextField(blank=True)
    status = models.CharField(_("status"), max_length=12, choices=Status, default=Status.PENDING, db_index=True)
    created_at = models.DateTimeField(_("asked"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"))
    decided_by = models.CharField(_("decided by"), max_length=200, blank=True)
    decided_at = models.DateTimeField(_("decided"), null=True)
    reason = models.CharField(_("reason"), max_length=500, blank=True)
    call_uid = models.UUIDField(null=True)  # of the log row of the call that carried it out
    subject = models.CharField(max_length=64, blank=True, db_index=True)  # a keyed digest of its record, or its action
    replaced_by = models.UUIDField(null=True)  # its caller's newer request or call
    overtaken_by = models.JSONField(default=list)  # anyone's newer calls that set the same fields
    repeats = models.UUIDField(null=True)  # the earlier call that its approver is warned of

    objects = InScope()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "fingerprint"],
                condition=models.Q(status__in=["pending", "running"]),
                name="one_open_request",
            )
        ]
        ordering = ["-id"]
        verbose_name = _("approval")
        verbose_name_plural = _("approvals")

    def __str__(self) -> str:
        return f"{self.tool} {self.created_at:%Y-%m-%d %H:%M}"

    def get_absolute_url(self) -> str:
        return f"/admin/approvals/{self.uid}/"
