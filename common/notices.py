"""Tells people, by email and webhook where those are set up, that something needs them."""

import asyncio
import logging
from collections.abc import Iterable

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mass_mail

from common.network.client import STANDARD_HEADERS, Client, OutboundError

logger = logging.getLogger(__name__)


def superusers() -> list[User]:
    return list(User.objects.filter(is_superuser=True, is_active=True))


def notify(event: str, text: str, path: str, people: Iterable[User]) -> None:
    """Sends a notice by email and webhook.

    A notice that cannot be sent is logged, and never fails the work that it tells of.

    `text` must hold only our own words, counts and short names: chat services run the markup in what they are sent.
    """
    url = settings.PUBLIC_URL + path
    if settings.EMAIL_URL:
        try:
            addresses = sorted({person.email for person in people if person.email})
            send_mass_mail([(f"Portaria: {text}", f"{text}\n\n{url}\n", None, [address]) for address in addresses])
        except (OSError, ValueError) as error:
            logger.error("A notice could not be emailed: %s", error)
    if settings.NOTICE_WEBHOOK:
        try:
            asyncio.run(_post({"event": event, "text": f"{text} {url}", "url": url}))
        except (OutboundError, httpx.InvalidURL) as error:
            logger.error("A notice could not be posted to the webhook: %s", error)


async def _post(message: dict[str, str]) -> None:
    request = httpx.Request("POST", settings.NOTICE_WEBHOOK, json=message, headers=STANDARD_HEADERS)
    async with Client(settings.ALLOWED_NETWORKS) as client:
        reply = await client.send(request, seconds=10, most_bytes=100_000, limit_name="100 kB", secret=True)
    if not reply.ok:
        raise OutboundError(f"it answered with status {reply.status}")
