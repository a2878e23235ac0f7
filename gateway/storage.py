"""Gets the database ready for a command, and keeps a second server off it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django_scopes import scopes_disabled
from filelock import FileLock, Timeout

from specs.errors import ConfigError
from tenants.encryption import encrypt
from tenants.models import Connection

_SERVER_LOCK = 0x706F7274  # any number that nothing else on the database locks


@scopes_disabled()
def prepare_storage() -> None:
    """Migrates an embedded database, and refuses one that is behind or that the encryption key does not open."""
    try:
        if settings.EMBEDDED:
            settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(settings.DATA_DIR / "migrate.lock"):
                settings.DATA_DIR.joinpath(settings.DATABASES["default"]["NAME"]).touch(mode=0o600)
                if _is_behind():
                    call_command("migrate", verbosity=0, interactive=False)
        elif _is_behind():
            raise ConfigError("The database is not up to date. Run: portaria migrate")
    except (DatabaseError, OSError) as error:
        raise ConfigError(f"The database cannot be used: {error}") from None
    encrypt(b"")
    if stored := Connection.objects.exclude(encrypted_credentials="").first():
        stored.read_credentials()


@contextmanager
def only_server() -> Iterator[None]:
    """Without Redis, quotas are counted in one process: a second would double them."""
    refusal = ConfigError("Another Portaria is serving this database. More than one needs REDIS_URL.")
    if settings.EMBEDDED:
        try:
            held = FileLock(settings.DATA_DIR / "serve.lock").acquire(timeout=2)
        except Timeout:
            raise refusal from None
        with held:
            yield
        return
    own = connections.create_connection("default")
    try:
        with own.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [_SERVER_LOCK])
            if not cursor.fetchone()[0]:
                raise refusal
        yield
    finally:
        own.close()


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
