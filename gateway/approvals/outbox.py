"""Sends the stored notices, each from one process, and again later if the mail server or the webhook fails."""

import logging
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from common.notices import NotDelivered, email_notice, post_notice
from gateway.models import Notice

logger = logging.getLogger(__name__)
KEPT = timedelta(days=1)
_CLAIM = timedelta(minutes=5)  # longer than a try can take; after it, the process that was sending is taken for dead
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=15)


def send_next() -> bool:
    """Tries the next notice that is due. Returns whether there was one."""
    now = timezone.now()
    due = Notice.objects.filter(due_at__lte=now)
    # The webhook and first tries go first, so that a slow mail server holds them up least.
    notice = due.select_related("reader").order_by("tries", F("reader").asc(nulls_first=True), "pk").first()
    if notice is None:
        return False
    if due.filter(pk=notice.pk, tries=notice.tries).update(due_at=now + _CLAIM, tries=notice.tries + 1):
        wait = None if _sent(notice) else min(_FIRST_WAIT * 2 ** min(notice.tries, 10), _LONGEST_WAIT)
        again = timezone.now() + wait if wait and now - notice.created_at < KEPT else None
        Notice.objects.filter(pk=notice.pk).update(due_at=again)
    return True


def _sent(notice: Notice) -> bool:
    try:
        if notice.reader is None:
            post_notice(notice.event, notice.text, notice.path)
        elif notice.reader.is_active:
            email_notice(notice.reader.email, notice.text, notice.path, notice.details)
    except NotDelivered as error:
        logger.error("%s It is tried again for a day.", error)
        return False
    return True
