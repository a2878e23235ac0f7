"""Encrypts what must not be readable from the database or a backup of it."""

import json
from functools import cache
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings

from common.errors import PortariaError
from common.pasting import clean_pasted

_URL_SAFE = str.maketrans("+/", "-_")  # Fernet takes only this alphabet, and `openssl rand -base64` prints the other


class WrongKey(PortariaError):
    pass


def encrypt(data: bytes) -> str:
    return _fernet(*settings.ENCRYPTION_KEYS).encrypt(data).decode()


def decrypt(token: str) -> bytes:
    try:
        return _fernet(*settings.ENCRYPTION_KEYS).decrypt(token)
    except InvalidToken:
        raise WrongKey(
            "Stored secrets cannot be decrypted with this encryption key. Restore the key that they were saved "
            "with, in PORTARIA_ENCRYPTION_KEYS or as the file encryption_key in the data folder."
        ) from None


def encrypt_json(value: Any) -> str:
    """Returns a JSON value, encrypted."""
    # Not common.json: a file's name may hold half a surrogate pair, which only the standard library writes and reads.
    return encrypt(json.dumps(value).encode())


def decrypt_json(token: str) -> Any:
    """Returns the value that `encrypt_json` encrypted."""
    return json.loads(decrypt(token))


def is_current(token: str) -> bool:
    """Returns whether the first key, the one that encrypts, opens the token."""
    try:
        _fernet(settings.ENCRYPTION_KEYS[0]).decrypt(token)
    except InvalidToken:
        return False
    return True


@cache
def _fernet(*keys: str) -> MultiFernet:
    try:
        return MultiFernet([Fernet(clean_pasted(key).translate(_URL_SAFE)) for key in keys])
    except ValueError:
        raise WrongKey(
            "An encryption key must be 32 random bytes in base64. Make one with: openssl rand -base64 32"
        ) from None
