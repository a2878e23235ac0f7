"""Selects the rows of the call log that a person may see."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from gateway.models import Call
from tenants.access.roles import stores_of


def calls_of(user: User) -> QuerySet[Call]:
    """Returns the calls of a person's stores."""
    # For a superuser, a condition on the store would only keep the database from reading the log in time order.
    return Call.objects.all() if user.is_superuser else Call.objects.filter(tenant__in=stores_of(user))
