"""Gives a change set to one runner at a time, and to another once that one has gone silent."""

from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from gateway.models import Approval

Status = Approval.Status
LEASE = timedelta(seconds=12)
RENEW_SECONDS = 3
ACTIVE = (Status.PREPARING, Status.RUNNING)
QUEUED = UUID(int=0)  # stands for the runner while the set waits for a worker


def lease_end() -> datetime:
    return timezone.now() + LEASE


def with_work() -> QuerySet[Approval]:
    """Returns the sets that a runner has something to do for."""
    due = Q(status=Status.SCHEDULED, starts_at__lte=timezone.now())
    # One that is halted keeps its runner until the rows in flight have ended.
    return Approval.objects.filter(
        Q(status__in=ACTIVE) | due | Q(status__in=(Status.PAUSED, Status.STOPPED), runner__isnull=False)
    )


def unattended() -> QuerySet[Approval]:
    return with_work().filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def take(pk: int, runner: UUID) -> bool:
    """Takes a set that has no runner, or whose runner's lease has run out."""
    free = Q(runner=None) | Q(runner__in=(runner, QUEUED)) | Q(leased_until__lt=timezone.now())
    return bool(with_work().filter(free, pk=pk).update(runner=runner, leased_until=lease_end()))


def held_by(pk: int, runner: UUID) -> QuerySet[Approval]:
    return Approval.objects.filter(pk=pk, runner=runner)
