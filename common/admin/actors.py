"""Names for what acts without a person. They are stored in English, and their space keeps them from being usernames."""

from django.utils.translation import gettext_lazy as _

_NAMES = {"command line": _("command line"), "nightly schedule": _("nightly schedule")}


def actor_name(stored: str) -> str:
    return str(_NAMES.get(stored, stored))


def actors_named(text: str) -> list[str]:
    """The stored names of those whose shown name contains the text."""
    return [stored for stored, shown in _NAMES.items() if text.lower() in shown.lower()]
