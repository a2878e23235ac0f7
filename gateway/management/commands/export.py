"""`portaria export`: prints the configuration."""

from typing import Any

from gateway.management import base
from tenants.config.export import export_config


class Command(base.Command):
    help = "Prints the APIs, tool sets, stores and portfolios in the format that `apply` reads, without credentials."

    def handle(self, **options: Any) -> None:
        self.stdout.write(export_config())
