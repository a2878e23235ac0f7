"""Keeps an uploaded file, encrypted, while its sender matches the columns."""

import zlib
from uuid import UUID, uuid4

import msgspec
from django.contrib.auth.models import User
from django.core.cache import cache

from common.encryption import WrongKey, decrypt, encrypt
from common.grids import Grid

_SECONDS = 3600


class Draft(msgspec.Struct, frozen=True):
    store: int
    tool: str
    file_name: str
    grids: list[Grid]
    choices: dict[str, dict[str, str]]


def keep_draft(user: User, draft: Draft) -> UUID:
    cache.set(_key(user, uid := uuid4()), encrypt(zlib.compress(msgspec.json.encode(draft), 1)), _SECONDS)
    return uid


def find_draft(user: User, uid: UUID) -> Draft | None:
    try:
        token = cache.get(_key(user, uid))
        return msgspec.json.decode(zlib.decompress(decrypt(token)), type=Draft) if token else None
    except WrongKey:  # the key was changed within the hour
        return None


def _key(user: User, uid: UUID) -> str:
    return f"upload:{user.pk}:{uid}"
