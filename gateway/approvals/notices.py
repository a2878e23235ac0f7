"""Tells a store's deciders that requests wait for them."""

import threading

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from common.notices import notify, superusers
from gateway.models import Approval
from tenants.access.roles import DECIDERS
from tenants.models import Membership


def send_due_notices() -> None:
    untold = Approval.objects.filter(status=Approval.Status.PENDING, notified_at=None)
    for approval in untold.select_related("tenant") if settings.EMAIL_URL or settings.NOTICE_WEBHOOK else ():
        if untold.filter(pk=approval.pk).update(notified_at=timezone.now()):
            deciders = Membership.objects.filter(tenant=approval.tenant, role__in=DECIDERS).values("user")
            people = list(User.objects.filter(pk__in=deciders, is_active=True)) or superusers()
            text = f"{approval.tenant.slug}: a request of {approval.size:,} rows waits for approval."
            threading.Thread(
                target=notify, args=("approval.pending", text, approval.get_absolute_url(), people)
            ).start()
