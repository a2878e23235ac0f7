"""Encrypts every stored secret again with the first key, one row at a time, so that servers can keep running."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from allauth.mfa.models import Authenticator
from django.apps import apps
from django.db import transaction
from django.db.models import Model

from common.encryption import WrongKey, decrypt, encrypt, is_current

_PAGE = 100  # rows; one may hold a whole request


@dataclass
class Rotation:
    """Counts of values, by column."""

    rewritten: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)

    def renew(self, column: str, token: str) -> str:
        """Returns a token encrypted with the first key, or unchanged if it already is or no key opens it."""
        if not is_current(token):
            try:
                token = encrypt(decrypt(token))
                self.rewritten[column] += 1
            except WrongKey:
                self.unreadable[column] += 1
        return token


def rotate() -> Rotation:
    rotation = Rotation()
    for model, name in encrypted_columns():
        rows = model._base_manager
        for pk, token in _values(model, name):
            if (renewed := rotation.renew(f"{model._meta.db_table}.{name}", token)) != token:
                rows.filter(pk=pk, **{name: token}).update(**{name: renewed})  # a value saved meanwhile stays
    for pk in list(Authenticator.objects.values_list("pk", flat=True)):
        _rotate_authenticator(pk, rotation)
    return rotation


def encrypted_columns() -> list[tuple[type[Model], str]]:
    return [
        (model, column.name)
        for model in apps.get_models()
        for column in model._meta.local_fields
        if column.name.startswith("encrypted_")
    ]


def _values(model: type[Model], name: str) -> Iterator[tuple[Any, str]]:
    """Yields a column's values, in pages: an open cursor would keep SQLite from writing once another process has."""
    filled = model._base_manager.filter(**{f"{name}__gt": ""}).order_by("pk").values_list("pk", name)
    size = 1 if name == "encrypted_archive" else _PAGE  # an archive may be as large as a whole source
    page = list(filled[:size])
    while page:
        yield from page
        page = list(filled.filter(pk__gt=page[-1][0])[:size])


@transaction.atomic
def _rotate_authenticator(pk: int, rotation: Rotation) -> None:
    """Encrypts a two-factor secret again, under a lock, as its column also records used recovery codes."""
    row, column = Authenticator.objects.filter(pk=pk), f"{Authenticator._meta.db_table}.data"
    for data in row.select_for_update().values_list("data", flat=True):
        renewed: dict[str, Any] = {
            name: rotation.renew(column, data[name]) for name in ("secret", "seed") if name in data
        }
        if "migrated_codes" in data:
            renewed["migrated_codes"] = [rotation.renew(column, code) for code in data["migrated_codes"]]
        row.update(data=data | renewed)
