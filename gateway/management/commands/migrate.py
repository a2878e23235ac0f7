"""`portaria migrate`: migrates the database and rebuilds outdated tools."""

from typing import Any

from django.core.management.commands import migrate

from gateway.upkeep.storage import has_pending_migrations, ready_to_migrate
from specs.refresh.rebuilding import rebuild_outdated


class Command(migrate.Command):
    """Django's command, which here also rebuilds the tools that an older compiler made."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with ready_to_migrate():
            output = super().execute(*args, **options)
        if not (options["plan"] or options["check_unapplied"] or has_pending_migrations()):
            rebuild_outdated()
        return output
