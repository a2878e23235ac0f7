"""System checks that explain an unsafe setting."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from gateway.environment import setting
from specs.outbound.addresses import may_reach

_METADATA_ADDRESS = "169.254.169.254"
_SHORTEST_TOKEN = 20


@checks.register(checks.Tags.security)
def unsafe_settings(**options: Any) -> list[checks.CheckMessage]:
    return list(_unsafe())


@checks.register(checks.Tags.security, deploy=True)
def unfit_for_production(**options: Any) -> list[checks.CheckMessage]:
    return list(_unfit())


def _unsafe() -> Iterator[checks.CheckMessage]:
    if may_reach(_METADATA_ADDRESS, settings.ALLOWED_NETWORKS):
        yield checks.Warning(
            "PORTARIA_ALLOWED_NETWORKS reaches the address at which cloud machines hand out their own credentials.",
            hint="List only the networks of your own upstreams.",
            id="portaria.W001",
        )
    if "*" in settings.TRUSTED_PROXIES:
        yield checks.Warning(
            "Any client can choose the address that sign-in throttling sees.",
            hint="Set PORTARIA_TRUSTED_PROXIES to your proxy's address or network.",
            id="portaria.W002",
        )
    if 0 < len(settings.METRICS_TOKEN) < _SHORTEST_TOKEN:
        yield checks.Warning(
            "PORTARIA_METRICS_TOKEN is short enough to guess.",
            hint="Make one with: openssl rand -hex 32",
            id="portaria.W003",
        )
    if bool(settings.TLS_CERTIFICATE) != bool(settings.TLS_KEY):
        yield checks.Error(
            "TLS needs a certificate and its key.",
            hint="Set both PORTARIA_TLS_CERTIFICATE and PORTARIA_TLS_KEY, or neither.",
            id="portaria.E001",
        )
    if settings.LOG_DAYS < 1 or settings.UNDO_DAYS < 1 or settings.APPROVAL_HOURS <= 0:
        yield checks.Error(
            "A retention period is zero or less, which would delete rows as they are written.",
            hint="Check PORTARIA_LOG_DAYS, PORTARIA_UNDO_DAYS and PORTARIA_APPROVAL_HOURS.",
            id="portaria.E002",
        )


def _unfit() -> Iterator[checks.CheckMessage]:
    if not settings.PUBLIC_URL.startswith("https:"):
        yield checks.Warning(
            "Keys and passwords would travel unencrypted.",
            hint="Set PORTARIA_PUBLIC_URL to an https address.",
            id="portaria.W004",
        )
    generated = [name for name in ("PORTARIA_SECRET_KEY", "PORTARIA_ENCRYPTION_KEYS") if not setting(name, "")]
    if generated and not settings.EMBEDDED:
        yield checks.Warning(
            "Secrets are read from this machine's data folder, which other machines do not share.",
            hint=f"Set {' and '.join(generated)} to the values in {settings.DATA_DIR}.",
            id="portaria.W005",
        )
