"""Gets the database ready for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor
from django_scopes import scopes_disabled
from filelock import FileLock

from common.encryption import decrypt, encrypt
from common.errors import ConfigError
from specs.models import Api
from specs.refresh.rebuilding import rebuild_outdated
from tenants.models import Connection


@scopes_disabled()
def prepare_storage() -> None:
    """Migrates an embedded database, and refuses one that is behind or that the encryption key does not open."""
    try:
        with ready_to_migrate():
            if has_pending_migrations():
                if not settings.EMBEDDED:
                    raise ConfigError("The database is not up to date. Run: portaria migrate")
                call_command(migrate.Command(), verbosity=0, interactive=False)
    except (DatabaseError, OSError) as error:
        raise ConfigError(f"The database cannot be used: {error}") from None
    check_encryption_key()
    rebuild_outdated()


@contextmanager
def ready_to_migrate() -> Iterator[None]:
    """Holds an embedded database's migration lock, and makes its file private before SQLite opens it."""
    if not settings.EMBEDDED:
        yield
        return
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if not embedded_file().exists():  # closing a file would drop the locks that SQLite holds on it
            embedded_file().touch(mode=0o600)
        yield


def embedded_file() -> Path:
    return Path(settings.DATABASES["default"]["NAME"])


def check_encryption_key() -> None:
    encrypt(b"")
    if stored := Connection.objects.exclude(encrypted_credentials="").first():
        stored.read_credentials()
    for token in Api.objects.exclude(encrypted_source="").values_list("encrypted_source", flat=True)[:1]:
        decrypt(token)


def has_pending_migrations(alias: str = DEFAULT_DB_ALIAS) -> bool:
    executor = MigrationExecutor(connections[alias])
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
