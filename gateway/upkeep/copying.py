"""Copies the embedded database: to a file, and from that file into PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.db.utils import ConnectionHandler

from common.audit import AuditEntry
from common.errors import ConfigError
from gateway.upkeep.storage import check_encryption_key, embedded_file
from specs.models import Api
from specs.refresh.rebuilding import rebuild_outdated
from tenants.models import Tenant, ToolSet

_SOURCE = "backup"


def back_up(file: Path) -> None:
    if not settings.EMBEDDED:
        raise ConfigError("This database is PostgreSQL: back it up with pg_dump.")
    if not embedded_file().exists():
        raise ConfigError(f"There is no database at {embedded_file()}. Check PORTARIA_DATA_DIR.")
    try:
        file.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}. Name a new file.") from None
    try:
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(file.absolute())])
    except BaseException:
        file.unlink()  # half a backup would pass for a whole one
        raise


def load_backup(file: Path) -> int:
    """Fills an empty PostgreSQL database, all or nothing, and returns the number of rows."""
    if settings.EMBEDDED:
        raise ConfigError("Set DATABASE_URL to the PostgreSQL database that is to be filled.")
    if not file.is_file():
        raise ConfigError(f"There is no file {file}. Make one with: portaria backup FILE")
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    try:
        with _opened(file), transaction.atomic(), connection.cursor() as cursor:
            if _migrations(_SOURCE) != _migrations(DEFAULT_DB_ALIAS):
                raise ConfigError(
                    f"{file} is not from this version of Portaria. Migrate its source and back it up again."
                )
            if any(model._base_manager.exists() for model in (User, Api, Tenant, ToolSet, AuditEntry)):
                raise ConfigError("The PostgreSQL database is not empty. Use one that has only been migrated.")
            for model in models:  # migrating has made content types and permissions, under other ids
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            count = sum(map(_copy, models))
            _continue_ids(models)
            check_encryption_key()
    except DatabaseError as error:
        raise ConfigError(f"{file} cannot be loaded, and nothing was changed: {error}") from None
    rebuild_outdated()
    return count


@contextmanager
def _opened(file: Path) -> Iterator[None]:
    options = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{file.absolute().as_uri()}?mode=ro"}
    connections[_SOURCE] = ConnectionHandler({DEFAULT_DB_ALIAS: {}, _SOURCE: options})[_SOURCE]
    try:
        with transaction.atomic(_SOURCE):  # every table as of one moment
            yield
    finally:
        connections[_SOURCE].close()
        del connections[_SOURCE]


def _migrations(alias: str) -> set[tuple[str, str]]:
    return set(MigrationRecorder(connections[alias]).applied_migrations())


def _copy(model: type[Model]) -> int:
    """Copies a table from the backup, and returns the number of rows.

    `dumpdata` and `loaddata` would round times, run signals and hold the call log in memory.
    """
    columns, quote, count = model._meta.local_concrete_fields, connection.ops.quote_name, 0
    rows = model._base_manager.using(_SOURCE).order_by().values_list(*(column.attname for column in columns))
    statement = f"COPY {quote(model._meta.db_table)} ({', '.join(quote(str(c.column)) for c in columns)}) FROM STDIN"
    with connection.wrap_database_errors, connection.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows.iterator():
            copy.write_row(
                [
                    None if value is None and column.null else column.get_db_prep_value(value, connection)
                    for column, value in zip(columns, row, strict=True)
                ]
            )
            count += 1
    return count


def _continue_ids(models: list[type[Model]]) -> None:
    """Sets each id sequence past the last id ever used, as approvals name callers by id and outlive them."""
    with connections[_SOURCE].cursor() as cursor:
        cursor.execute("SELECT name, seq FROM sqlite_sequence")
        last = dict(cursor.fetchall())
    with connection.cursor() as cursor:
        for table, column in ((model._meta.db_table, model._meta.pk.column) for model in models):
            if table in last:
                place = [connection.ops.quote_name(table), column]
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s, false)", [*place, last[table] + 1])
