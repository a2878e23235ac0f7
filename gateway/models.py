import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from specs.models import Risk
from tenants.models import Narrowable, Tenant, TenantOwned
from tenants.scoping import InScope


class Outcome(models.TextChoices):
    OK = "ok", _("Done")
    PREVIEW = "preview", _("Previewed")
    HELD = "held", _("Held for approval")
    SENDING = "sending", _("Being sent")
    UNKNOWN = "unknown", _("Outcome unknown")
    UPSTREAM_ERROR = "upstream_error", _("Upstream error")
    REJECTED = "rejected", _("Credentials rejected")
    UNREACHABLE = "unreachable", _("Upstream unreachable")
    INVALID = "invalid", _("Invalid arguments")
    NOT_OFFERED = "not_offered", _("Tool not offered")
    OVER_QUOTA = "over_quota", _("Over quota")
    PACED = "paced", _("Upstream busy")
    CHANGED = "changed", _("Record changed meanwhile")
    REFUSED = "refused", _("Refused")
    FAILED = "failed", _("Gateway fault")


NOT_FAILURES = (Outcome.OK, Outcome.PREVIEW, Outcome.HELD, Outcome.SENDING)


class Call(models.Model):
    """A row of the call log. It holds names, so that it outlives the key, person or tool that it speaks of."""

    uid = models.UUIDField(_("id"), default=uuid.uuid4, unique=True, editable=False)
    at = models.DateTimeField(_("when"), default=timezone.now, db_index=True)
    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="calls", verbose_name=_("store"))
    caller = models.CharField(_("caller"), max_length=200)
    key_id = models.BigIntegerField(null=True)
    tool = models.CharField(_("tool"), max_length=64)
    risk = models.CharField(_("risk"), max_length=11, choices=Risk, blank=True)
    outcome = models.CharField(_("outcome"), max_length=14, choices=Outcome)
    status = models.PositiveSmallIntegerField(_("HTTP status"), null=True)
    detail = models.CharField(_("detail"), max_length=300, blank=True)
    charged = models.BooleanField(_("counted towards the quota"), default=False)
    milliseconds = models.PositiveIntegerField(_("time (ms)"), default=0)
    request_bytes = models.PositiveIntegerField(_("bytes sent"), default=0)
    reply_bytes = models.PositiveIntegerField(_("bytes received"), default=0)
    result_characters = models.PositiveIntegerField(_("characters returned"), default=0)
    encrypted_arguments = models.TextField(blank=True, editable=False)  # of writes only
    encrypted_changes = models.TextField(blank=True, editable=False)  # of merged updates, while they can be undone
    fingerprint = models.CharField(max_length=64, null=True, editable=False)  # noqa: DJ001  (only writes are indexed)
    undone_at = models.DateTimeField(_("undone"), null=True)
    settled_by = models.CharField(_("settled by"), max_length=200, null=True)  # noqa: DJ001  (the log's insert omits it)

    objects = InScope()

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "at"], name="call_by_tenant"),
            models.Index(fields=["tool", "at"], name="call_by_tool"),
            models.Index(fields=["caller", "at"], name="call_by_caller"),
            models.Index(fields=["risk", "at"], name="call_by_risk"),
            models.Index(fields=["tenant", "tool"], name="call_with_detail", condition=~models.Q(detail="")),
            models.Index(fields=["outcome", "at"], name="call_not_ok", condition=~models.Q(outcome="ok")),
            models.Index(fields=["at"], name="call_with_changes", condition=~models.Q(encrypted_changes="")),
            models.Index(fields=["fingerprint"], name="call_repeats", condition=models.Q(fingerprint__isnull=False)),
        ]
        ordering = ["-at"]
        verbose_name = _("call")
        verbose_name_plural = _("call log")

    def __str__(self) -> str:
        return f"{self.tool} {self.at:%Y-%m-%d %H:%M:%S}"


class Approval(models.Model):
    """A write that waits for a person, and then what became of it."""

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
    overtaken_by = models.UUIDField(null=True)  # anyone's newer call that set the same fields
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


class DailyUsage(models.Model):
    """A tenant's totals for a day in its own time zone. They restore the daily quota after a restart."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="usage")
    day = models.DateField(db_index=True)
    calls = models.PositiveBigIntegerField(default=0)
    charged = models.PositiveBigIntegerField(default=0)
    errors = models.PositiveBigIntegerField(default=0)
    milliseconds = models.PositiveBigIntegerField(default=0)

    objects = InScope()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "day"], name="one_usage_row_a_day")]

    def __str__(self) -> str:
        return f"{self.tenant} {self.day}"


class ToolUsage(models.Model):
    """How often a tenant called one tool in a day."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, db_index=False, related_name="tool_usage")
    tool = models.CharField(max_length=64)
    day = models.DateField()
    calls = models.PositiveBigIntegerField(default=0)

    objects = InScope()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "tool", "day"], name="one_tool_usage_row_a_day")]
        indexes = [models.Index(fields=["tool", "day"], name="tool_usage_by_tool")]

    def __str__(self) -> str:
        return f"{self.tool} {self.day}"


class Grant(TenantOwned, Narrowable):
    """A person's consent to one app using one store. It outlives its tokens, and is deleted when it is revoked."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("person"))
    client = models.ForeignKey(settings.OAUTH2_PROVIDER_APPLICATION_MODEL, models.PROTECT, related_name="grants")
    client_name = models.CharField(_("app"), max_length=100)  # as the person saw it: an app can rename itself
    destination = models.CharField(_("sends you back to"), max_length=255)
    # It starts with a code, which the app trades for the first of a line of refresh tokens.
    code = models.OneToOneField(settings.OAUTH2_PROVIDER_GRANT_MODEL, models.SET_NULL, null=True, related_name="+")
    refresh_token = models.OneToOneField(
        settings.OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(_("connected"), default=timezone.now, editable=False)
    renewed_at = models.DateTimeField(_("last renewed"), null=True, editable=False)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("connected app")
        verbose_name_plural = _("connected apps")

    def __str__(self) -> str:
        return f"{self.user} ({self.client_name})"[:200]  # the call log's room for a caller
