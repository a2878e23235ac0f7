"""Portfolios: several stores behind one MCP URL."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from tenants.models.stores import Tenant, slug_validator


class Portfolio(models.Model):
    """A list of stores. It grants nothing: its keys and apps are made of one row in each store that they reach."""

    slug = models.CharField(_("short name"), max_length=50, unique=True, validators=[slug_validator])
    name = models.CharField(_("name"), max_length=100, blank=True)
    tenants = models.ManyToManyField(Tenant, related_name="portfolios", blank=True, verbose_name=_("stores"))

    class Meta:
        ordering = ["slug"]
        verbose_name = _("portfolio")
        verbose_name_plural = _("portfolios")

    def __str__(self) -> str:
        return self.name or self.slug

    @property
    def mcp_url(self) -> str:
        return f"{settings.PUBLIC_URL}/p/{self.slug}/mcp"


class PortfolioPart(models.Model):
    """Access to a store that may be that store's part of a portfolio's key or app. It then opens only that URL."""

    portfolio = models.ForeignKey(
        Portfolio, models.CASCADE, null=True, editable=False, related_name="%(class)ss", verbose_name=_("portfolio")
    )
    shared_id = models.UUIDField(null=True, editable=False, db_index=True)  # the same in all the parts

    class Meta:
        abstract = True
