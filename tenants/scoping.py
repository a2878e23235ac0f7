"""The manager of every tenant-owned model. It refuses a read that is outside any tenant scope."""

from typing import TYPE_CHECKING

from django.db import models
from django_scopes import ScopedManager

if TYPE_CHECKING:  # django-scopes builds its class at run time, where the type checker cannot follow
    InScope = models.Manager
else:

    def InScope() -> models.Manager:
        return ScopedManager(tenant="tenant")
