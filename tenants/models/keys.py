"""The keys that agents present."""

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models.portfolios import PortfolioPart
from tenants.models.stores import TenantOwned, ToolSet


class Narrowable(models.Model):
    """Access to a store that can be limited to reads or to some tool sets."""

    read_only = models.BooleanField(_("reads only"), default=False)
    # Not derived from `toolsets`: deleting its last tool set must not widen the access.
    narrowed = models.BooleanField(default=False, editable=False)
    toolsets = models.ManyToManyField(ToolSet, blank=True, related_name="+", verbose_name=_("only these tool sets"))

    class Meta:
        abstract = True


class Key(TenantOwned, Narrowable, PortfolioPart):
    """A bearer key with which an agent calls a store. Only its digest is stored."""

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
    # The maker has seen the secret, so the key may do no more than they may. Null for a key that must outlast its
    # maker: a service's key that an owner made, or a key that a command made.
    maker = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("made by"),
    )
    # Whoever made it, also where it outlasts them. They are no second person to its requests.
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    prefix = models.CharField(_("starts with"), max_length=10, editable=False)
    digest = models.CharField(max_length=64, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    # A key's own quota, on top of its store's. Null is no limit, so 0 is refused: it is easily meant that way.
    per_minute = models.PositiveBigIntegerField(
        _("calls a minute"), null=True, blank=True, validators=[MinValueValidator(1)]
    )
    per_day = models.PositiveBigIntegerField(_("calls a day"), null=True, blank=True, validators=[MinValueValidator(1)])
    concurrent = models.PositiveIntegerField(
        _("calls at once"), null=True, blank=True, validators=[MinValueValidator(1)]
    )
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "name"], condition=models.Q(revoked_at=None, portfolio=None), name="live_key_name"
            ),
            models.UniqueConstraint(fields=["digest", "tenant"], name="one_key_a_secret"),
        ]
        ordering = ["-id"]
        verbose_name = _("key")
        verbose_name_plural = _("keys")

    def __str__(self) -> str:
        return f"{self.name} ({self.portfolio.slug})" if self.portfolio else self.name

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
