"""The stand-ins for a hidden value: the mask, or a token that its store can turn back into an id."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from functools import cache
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings

from common.json import dump_json

MASK = "[MASKED]"
TOKEN_START = "[MASKED:"
TOKEN = re.compile(r"\[MASKED:([A-Za-z0-9_-]*)\]")
_EITHER = re.compile(rb"\[MASKED[]:]")


def holds_mask(values: dict[str, Any]) -> str | None:
    """Returns the name of the first value that holds the mask or a token, at any depth."""
    return next((name for name, value in values.items() if _EITHER.search(dump_json(value))), None)


def token_for(real_id: str, store: int) -> str:
    """Returns an id's token. It is the same each time, so that records can still be joined and counted by it."""
    ciphertext = _cipher(settings.ENCRYPTION_KEYS[0]).encrypt(real_id.encode(), [b"%d" % store])
    return f"{TOKEN_START}{urlsafe_b64encode(ciphertext).decode().rstrip('=')}]"


def id_from_token(token: str, store: int) -> str | None:
    """Returns the id that a token stands for; None if it is damaged, another store's, or made with a removed key."""
    for key in settings.ENCRYPTION_KEYS:
        with suppress(InvalidTag, ValueError):
            ciphertext = urlsafe_b64decode(token.removeprefix(TOKEN_START).removesuffix("]") + "==")
            return _cipher(key).decrypt(ciphertext, [b"%d" % store]).decode()
    return None


@cache
def _cipher(key: str) -> AESSIV:
    return AESSIV(HKDF(SHA256(), length=64, salt=None, info=b"portaria masked ids").derive(key.strip().encode()))
