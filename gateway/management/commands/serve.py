"""`portaria serve`: runs the web server."""

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from gateway.endpoint.server import serve
from gateway.management import base


class Command(base.Command):
    help = "Serves the admin and every store's MCP URL."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--workers", type=int, default=1, help="processes; more than one needs REDIS_URL")

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        serve(host, port, workers, lambda: self.announce(host))

    def announce(self, host: str) -> None:
        self.stdout.write(f"Admin:    {settings.PUBLIC_URL}/admin/\nMCP URLs: {settings.PUBLIC_URL}/t/<store>/mcp")
        if not User.objects.exists():
            self.stdout.write("There is no user yet. Create one, in another terminal, with: portaria createsuperuser")
        if host not in ("127.0.0.1", "localhost", "::1") and not settings.CONFIGURED_URL:
            self.stdout.write("Other machines are refused until PORTARIA_PUBLIC_URL names the address that they use.")
        self.stdout.flush()
