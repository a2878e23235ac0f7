"""`portaria createsuperuser`: adds an administrator."""

from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from gateway.upkeep.storage import prepare_storage


class Command(createsuperuser.Command):
    """Django's command, which here also works on an empty data folder."""

    def execute(self, *args: Any, **options: Any) -> Any:
        prepare_storage()
        return super().execute(*args, **options)
