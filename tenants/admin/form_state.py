"""Carries what was typed from one screen to the next, encrypted, in a hidden field."""

import json
import time
from typing import Any

from django.http import HttpRequest

from common.encryption import WrongKey, decrypt, encrypt_json

_SECONDS = 2 * 3600


def seal(request: HttpRequest, content: dict[str, Any]) -> str:
    return encrypt_json([request.user.pk, request.path, time.time() + _SECONDS, content])


def unseal(request: HttpRequest) -> dict[str, Any]:
    """What the posted `sealed` field holds. Empty if it is old, or was made for another person or page."""
    token = request.POST.get("sealed", "")
    try:
        opened = json.loads(decrypt(token)) if token and token.isascii() else None
    except (WrongKey, ValueError):
        return {}
    match opened:
        case [request.user.pk, request.path, float(expires), dict(content)] if expires > time.time():
            return content
    return {}
