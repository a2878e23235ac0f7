"""OAuth grants, and the rules for how long they stay valid."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from oauth2_provider.settings import oauth2_settings

from tenants.access.roles import holds_role
from tenants.models import Narrowable, Portfolio, PortfolioPart, Role, Tenant, TenantOwned


class Grant(TenantOwned, Narrowable, PortfolioPart):
    """A person's consent to one app using one store. It outlives its tokens, and is deleted when it is revoked.

    A portfolio's app has one in each store, and these parts share their code and tokens.
    """

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("person"))
    client = models.ForeignKey(settings.OAUTH2_PROVIDER_APPLICATION_MODEL, models.PROTECT, related_name="grants")
    client_name = models.CharField(_("app"), max_length=100)  # as the person saw it: an app can rename itself
    destination = models.CharField(_("sends you back to"), max_length=255)
    # It starts with a code, which the app trades for the first of a line of refresh tokens.
    code = models.ForeignKey(settings.OAUTH2_PROVIDER_GRANT_MODEL, models.SET_NULL, null=True, related_name="+")
    refresh_token = models.ForeignKey(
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

    @property
    def mcp_url(self) -> str:
        return (self.portfolio or self.tenant).mcp_url


def oauth_stores() -> models.QuerySet[Tenant]:
    """Returns the stores that accept OAuth sign-in."""
    return Tenant.objects.filter(oauth=True).exclude(status=Tenant.Status.CLOSED)


def valid_grants() -> models.QuerySet[Grant]:
    """Returns the grants whose store still accepts OAuth, has their person on its staff, and is in their portfolio."""
    portfolios = Portfolio.objects.filter(pk=models.OuterRef("portfolio"), tenants=models.OuterRef("tenant"))
    in_portfolio = models.Q(portfolio=None) | models.Exists(portfolios)
    return Grant.objects.filter(holds_role("user", Role.VIEWER), in_portfolio, tenant__in=oauth_stores())


def idle_limit() -> timedelta:
    """Returns how long a grant can still be refreshed after its access token expires."""
    return timedelta(seconds=oauth2_settings.REFRESH_TOKEN_EXPIRE_SECONDS)
