import json
import zoneinfo
from datetime import date
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from common.encryption import decrypt, encrypt_json
from specs.compiler.packs import StarterSet, in_language
from specs.models import Api, Stamped
from specs.outbound.credentials import Credential
from tenants.scoping import InScope

slug_validator = RegexValidator(
    r"^[a-z0-9][a-z0-9_-]*\Z", _("Use lower-case letters, digits, hyphens and underscores, with no spaces.")
)


def validate_time_zone(name: str) -> None:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ValidationError(_("Use a time zone's name, such as America/Sao_Paulo.")) from None


class ToolSet(models.Model):
    """A selection of tools that stores share. A pack's starter sets are named `<api>/<set>` and are read-only."""

    name = models.CharField(_("name"), max_length=80, unique=True)
    description = models.TextField(_("description"), blank=True)
    include = models.JSONField(_("include"), default=list, blank=True)
    exclude = models.JSONField(_("exclude"), default=list, blank=True)
    api = models.ForeignKey(Api, models.PROTECT, null=True, related_name="starter_sets", editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("tool set")
        verbose_name_plural = _("tool sets")

    def __str__(self) -> str:
        return self.name

    @transaction.atomic
    def save(self, **options: Any) -> None:
        super().save(**options)
        self.touch_users()

    def touch_users(self) -> None:
        """Makes serving processes reload the stores that use it, themselves or through a key."""
        Tenant.touch(toolsets=self)
        Tenant.touch(keys__toolsets=self)

    @property
    def starter_name(self) -> str:
        return self.name.partition("/")[2]

    @property
    def _starter(self) -> StarterSet | None:
        return self.api.pack.toolsets.get(self.starter_name) if self.api else None

    @property
    def title(self) -> str:
        return in_language(self._starter.title, get_language()) if self._starter else self.name

    @property
    def summary(self) -> str:
        return in_language(self._starter.description, get_language()) if self._starter else self.description


class Tenant(Stamped):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        SUSPENDED = "suspended", _("Suspended")
        CLOSED = "closed", _("Closed")

    class Listing(models.TextChoices):
        AUTO = "auto", _("Automatic: search above 50 tools")
        DIRECT = "direct", _("List every tool")
        SEARCH = "search", _("Agents search for tools")

    class Writes(models.TextChoices):
        DENY = "deny", _("Refuse every write")
        APPROVE = "approve", _("Every write needs approval")
        APPROVE_DESTRUCTIVE = "approve-destructive", _("Destructive writes need approval")
        ALLOW = "allow", _("Allow every write")

    class PersonalData(models.TextChoices):
        MASK = "mask", _("Mask")
        SHOW = "show", _("Show")

    name = models.CharField(_("name"), max_length=200)
    slug = models.CharField(
        _("short name"),
        max_length=50,
        unique=True,
        validators=[slug_validator],
        help_text=_("Part of the store's MCP URL. It cannot be changed."),
    )
    status = models.CharField(_("status"), max_length=9, choices=Status, default=Status.ACTIVE)
    toolsets = models.ManyToManyField(ToolSet, blank=True, related_name="tenants", verbose_name=_("tool sets"))
    enable = models.JSONField(_("also enable"), default=list, blank=True)
    disable = models.JSONField(_("always disable"), default=list, blank=True)
    pinned = models.JSONField(_("pinned tools"), default=list, blank=True)
    listing = models.CharField(_("listing"), max_length=6, choices=Listing, default=Listing.AUTO)
    writes = models.CharField(_("writes"), max_length=19, choices=Writes, default=Writes.APPROVE_DESTRUCTIVE)
    personal_data = models.CharField(
        _("shoppers' personal data"), max_length=4, choices=PersonalData, default=PersonalData.MASK
    )
    oauth = models.BooleanField(
        _("sign-in for chat apps"),
        default=False,
        help_text=_("Lets the store's staff connect claude.ai, ChatGPT and others by OAuth, with no key."),
    )
    per_minute = models.PositiveBigIntegerField(_("calls a minute"), default=600)
    per_day = models.PositiveBigIntegerField(_("calls a day"), default=100_000)
    concurrent = models.PositiveIntegerField(_("calls at once"), default=16)
    result_characters = models.PositiveIntegerField(
        _("longest result"),
        default=40_000,
        validators=[MinValueValidator(2_000), MaxValueValidator(2_000_000)],
        help_text=_("In characters. Longer replies are cut."),
    )
    time_zone = models.CharField(
        _("time zone"),
        max_length=60,
        blank=True,
        validators=[validate_time_zone],
        help_text=_("The daily quota resets at midnight there; in UTC if empty."),
    )
    currency = models.CharField(
        _("currency"),
        max_length=3,
        blank=True,
        validators=[RegexValidator(r"^[A-Z]{3}\Z", _("Use a code such as BRL."))],
    )
    created_at = models.DateTimeField(_("added"), default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("store")
        verbose_name_plural = _("stores")

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.time_zone or "UTC")

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    @property
    def mcp_url(self) -> str:
        return f"{settings.PUBLIC_URL}/t/{self.slug}/mcp"


class TenantOwned(models.Model):
    """Readable only inside a tenant scope. Saving or deleting one makes serving processes reload its tenant."""

    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="%(class)ss", verbose_name=_("store"))

    objects = InScope()

    class Meta:
        abstract = True

    @transaction.atomic
    def save(self, **options: Any) -> None:
        super().save(**options)
        Tenant.touch(pk=self.tenant_id)

    @transaction.atomic
    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        Tenant.touch(pk=self.tenant_id)
        return super().delete(*args, **options)


class Connection(TenantOwned):
    """One store's way into one API."""

    api = models.ForeignKey(Api, models.PROTECT, related_name="connections", verbose_name=_("API"))
    variables = models.JSONField(_("variables"), default=dict, blank=True)
    encrypted_credentials = models.TextField(blank=True, editable=False)
    credential_names = models.JSONField(_("stored credentials"), default=list, editable=False)
    paced = models.BooleanField(
        _("keep to the upstream's limits"), default=True, help_text=_("Spreads calls out, to protect the storefront.")
    )
    base_url = models.CharField(
        _("base URL"), max_length=500, blank=True, help_text=_("For a self-hosted API: replaces the document's server.")
    )
    send_to = models.CharField(
        _("send to"), max_length=300, blank=True, help_text=_("A sandbox or proxy that gets every request instead.")
    )

    rejected_at = models.DateTimeField(_("credentials rejected"), null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "api"], name="one_connection_per_api")]
        ordering = ["id"]
        verbose_name = _("connection")
        verbose_name_plural = _("connections")

    def __str__(self) -> str:
        return f"{self.tenant} · {self.api}"

    # Methods, not a property, and marked so that templates never call them.
    def read_credentials(self) -> dict[str, Credential]:
        return json.loads(decrypt(self.encrypted_credentials)) if self.encrypted_credentials else {}

    read_credentials.do_not_call_in_templates = True  # type: ignore[attr-defined]

    def write_credentials(self, credentials: dict[str, Credential]) -> None:
        self.encrypted_credentials = encrypt_json(credentials) if credentials else ""
        self.credential_names = sorted(credentials)


class Role(models.IntegerChoices):
    """Each role may do all that the one before it may."""

    VIEWER = 1, _("Viewer")
    OPERATOR = 2, _("Operator")
    OWNER = 3, _("Owner")


class Membership(TenantOwned):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("person"))
    role = models.PositiveSmallIntegerField(_("role"), choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "tenant"], name="one_role_per_store")]
        ordering = ["id"]
        verbose_name = _("staff member")
        verbose_name_plural = _("staff")

    def __str__(self) -> str:
        return f"{self.user} · {self.tenant}"


class Person(User):
    """Django's user, under the name and in the part of the menu where staff look for it."""

    class Meta:
        proxy = True
        verbose_name = _("person")
        verbose_name_plural = _("people")


class Invitation(TenantOwned):
    """A link that gives a role to whoever accepts it, once. Only its digest is stored."""

    email = models.EmailField(_("email"))
    role = models.PositiveSmallIntegerField(_("role"), choices=Role)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField(_("expires"))
    # Those who were removed or demoted while it waited. It must not give them their place back.
    barred = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", editable=False)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return self.email

    @property
    def is_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Narrowable(models.Model):
    """Access to a store that may be less than all that the store offers."""

    read_only = models.BooleanField(_("reads only"), default=False)
    # Not derived from `toolsets`: deleting its last tool set must not widen the access.
    narrowed = models.BooleanField(default=False, editable=False)
    toolsets = models.ManyToManyField(ToolSet, blank=True, related_name="+", verbose_name=_("only these tool sets"))

    class Meta:
        abstract = True


class Key(TenantOwned, Narrowable):
    """What an agent presents. Only its digest is stored."""

    name = models.CharField(_("name"), max_length=100)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("person"),
        help_text=_("A person's key ends when they leave the store. Leave it empty for a service."),
    )
    # Its maker has seen the secret, so it may do no more than they may. Empty where it is to outlast them: for a
    # service's key that an owner made, and for a command's.
    maker = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("made by"),
    )
    prefix = models.CharField(_("starts with"), max_length=10, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    # A key's own quota, on top of its store's.
    per_minute = models.PositiveBigIntegerField(_("calls a minute"), null=True, blank=True)
    per_day = models.PositiveBigIntegerField(_("calls a day"), null=True, blank=True)
    concurrent = models.PositiveIntegerField(_("calls at once"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "name"], condition=models.Q(revoked_at=None), name="live_key_name"
            )
        ]
        ordering = ["-id"]
        verbose_name = _("key")
        verbose_name_plural = _("keys")

    def __str__(self) -> str:
        return self.name

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class StaffToken(models.Model):
    """Opens the management API with its owner's roles. Only its digest is stored."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("person"))
    name = models.CharField(_("name"), max_length=100)
    prefix = models.CharField(_("starts with"), max_length=10, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"))
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        ordering = ["-id"]
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name
