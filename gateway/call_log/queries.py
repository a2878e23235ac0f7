"""Selects the rows of the call log that a person may see."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Count, Max, Min, QuerySet
from django_scopes import scopes_disabled

from common.encryption import decrypt_json
from gateway.models import Call
from tenants.access.roles import stores_of


def calls_of(user: User) -> QuerySet[Call]:
    """Returns the calls of a person's stores."""
    # For a superuser, a condition on the store would only keep the database from reading the log in time order.
    return Call.objects.all() if user.is_superuser else Call.objects.filter(tenant__in=stores_of(user))


def made_by(calls: QuerySet[Call], parent: UUID) -> QuerySet[Call]:
    """Returns those of `calls` that one script, recipe or `_all` made."""
    # SQLite prefers a store's index to the parent's. The times keep it from reading all of that store's calls.
    with scopes_disabled():
        times = Call.objects.filter(parent=parent).aggregate(Min("at"), Max("at"))
    return calls.filter(parent=parent, at__range=tuple(times.values())) if all(times.values()) else calls.none()


def with_call_counts(calls: Iterable[Call]) -> list[Call]:
    """Returns the calls, each with a `call_count`: how many inner calls it has made."""
    rows = list(calls)
    with scopes_disabled():  # with no condition on the store, the index alone gives the counts
        inner = Call.objects.filter(parent__in=[row.uid for row in rows]).order_by()
        counts = dict(inner.values_list("parent").annotate(count=Count("*")))
    for row in rows:
        vars(row)["call_count"] = counts.get(row.uid, 0)
    return rows


def code_of(call: Call, reader: User) -> str:
    """Returns the code that a script or a recipe's trial ran, and nothing for another call. Raises WrongKey.

    A portfolio's script is only for the staff of every store that it could reach.
    """
    if not call.encrypted_arguments or call.risk:  # a write keeps its arguments too, and one may be named `code`
        return ""
    kept = decrypt_json(call.encrypted_arguments)
    others = set(kept.get("stores", ())) - set(stores_of(reader).values_list("pk", flat=True))
    return "" if others else str(kept.get("code", ""))
