"""Gets the database ready for a command."""

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django_scopes import scopes_disabled
from filelock import FileLock

from specs.errors import ConfigError
from specs.refresh.rebuilding import rebuild_outdated
from tenants.encryption import encrypt
from tenants.models import Connection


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
    rebuild_outdated()


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
