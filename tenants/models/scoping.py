"""The manager of every tenant-owned model."""

from typing import TYPE_CHECKING, TypeVar

from django.db import models
from django_scopes import ScopedManager

M = TypeVar("M", bound=models.Model)

if TYPE_CHECKING:  # django-scopes builds its class at run time, where the type checker cannot follow
    _Scoped = models.Manager
else:
    _Scoped = type(ScopedManager(tenant="tenant"))


class InScope(_Scoped[M]):
    """A manager that refuses a read outside any tenant scope."""
