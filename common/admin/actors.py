"""Translates the names of actors that are not people, such as the command line."""

from django.utils.translation import gettext_lazy as _

# Stored in English. The space in each keeps it from being a username.
_NAMES = {"command line": _("command line"), "nightly schedule": _("nightly schedule")}


def actor_name(stored: str) -> str:
    return str(_NAMES.get(stored, stored))


def actors_named(text: str) -> list[str]:
    """Returns the stored names of the actors whose translated name contains the text."""
    return [stored for stored, shown in _NAMES.items() if text.lower() in shown.lower()]
