"""Finds the recent write, or the one with an unknown outcome, that a new one would repeat."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from gateway.calls.plans import RequestPlan
from gateway.calls.writes.intents import Intent
from gateway.models import Call, Outcome
from tenants.models import Tenant

RECENT = {"write": timedelta(minutes=15), "destructive": timedelta(hours=24)}


@dataclass(frozen=True)
class Repeat:
    """An earlier call that did, or may have done, the same."""

    uid: UUID
    at: datetime
    unknown: bool

    def __str__(self) -> str:
        fate = "and its outcome is unknown" if self.unknown else "already"
        return f"The same write was sent at {self.at:%Y-%m-%dT%H:%MZ} {fate}."


def find_repeat(store: int, fingerprint: str, risk: str) -> Repeat | None:
    """Returns the latest such call. Runs in a database thread."""
    recent = Q(outcome__in=(Outcome.OK, Outcome.SENDING), undone_at=None, at__gte=timezone.now() - RECENT[risk])
    calls = Call.objects.filter(recent | Q(outcome=Outcome.UNKNOWN), tenant_id=store, fingerprint=fingerprint)
    found = calls.values_list("uid", "at", "outcome").first()
    return Repeat(found[0], found[1], found[2] == Outcome.UNKNOWN) if found else None


def repeat_waits(plan: RequestPlan, intent: Intent, *, under_rule: bool = False) -> bool:
    """Tells whether this write waits for a person if it repeats another, even where its first time did not.

    `writes: allow` is an owner's word that nothing waits, and only a second movement of money overrules it.
    """
    if intent.sets or plan.definition.is_idempotent or not (plan.arguments or under_rule):
        return False
    return under_rule or plan.tenant.writes != Tenant.Writes.ALLOW or bool(plan.definition.money)
