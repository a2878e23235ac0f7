"""The base class of Portaria's commands."""

import time
from typing import Any

from django.core.management.base import BaseCommand

from gateway.upkeep.storage import prepare_storage
from specs.compiler.build import Progress


class Command(BaseCommand):
    requires_system_checks: Any = []
    uses_storage = True

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None  # progress and advice go there too, and are not errors
        if self.uses_storage:
            prepare_storage()
        return super().execute(*args, **options)

    def progress(self) -> Progress:
        """Returns a callback that reports on stderr about twice a second, so that a quick import prints nothing."""
        last = time.monotonic()

        def report(done: int, total: int, name: str) -> None:
            nonlocal last
            if time.monotonic() - last > 0.5:
                last = time.monotonic()
                self.stderr.write(f"Reading document {done + 1} of {total}: {name}")

        return report
