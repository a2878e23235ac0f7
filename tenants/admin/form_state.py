"""Carries what was typed from one screen to the next, encrypted, in a hidden field."""

import time
from typing import Any

from django.http import HttpRequest

from common.encryption import WrongKey, decrypt, encrypt_json
from common.json import load_json

_SECONDS = 2 * 3600


def encrypt_state(request: HttpRequest, content: dict[str, Any]) -> str:
    """Returns form state encrypted for a hidden field, valid for this person and page for two hours."""
    return encrypt_json([request.user.pk, request.path, time.time() + _SECONDS, content])


def decrypt_state(request: HttpRequest) -> dict[str, Any]:
    """Returns the posted form state, or an empty dict if it has expired or is another person's or page's."""
    token = request.POST.get("form_state", "")
    try:
        opened = load_json(decrypt(token)) if token and token.isascii() else None
    except (WrongKey, ValueError):
        return {}
    match opened:
        case [request.user.pk, request.path, float(expires), dict(content)] if expires > time.time():
            return content
    return {}
