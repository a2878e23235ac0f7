"""Starts the sample shop and points the demo's stores at it.

The demo prints its password and keys on every run, so it keeps them readable in its own data folder.
"""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from django.conf import settings
from django.contrib.auth.models import User

from common.audit import COMMAND_LINE
from gateway.demo import samples
from gateway.demo.records import open_records
from gateway.demo.shop import build_shop
from gateway.environment import stored_secret
from specs.models import Api
from tenants.config.apply import apply_file
from tenants.models import Portfolio, Tenant
from tenants.staff.keys import create_key, digest_of, revoke_key
from tenants.staff.portfolio_keys import create_portfolio_key
from tenants.stores.connections import save_connection

ADMIN = "admin"
_API = "shop"
_KEY_NAME = "demo"
_PORTFOLIO = "agency"


@contextmanager
def open_stores() -> Iterator[list[Tenant]]:
    """Yields the sample stores that are not closed, each connected to a shop that runs until the block ends."""
    if not Api.objects.filter(slug=_API).exists():
        apply_file(Path(__file__).with_name("config.yaml"), actor=COMMAND_LINE)
    keys = {slug: _secret(f"{slug}.shop_key") for slug in samples.PRODUCTS}
    api = Api.objects.get(slug=_API)
    stores = list(Tenant.objects.filter(slug__in=keys).exclude(status=Tenant.Status.CLOSED).order_by("pk"))
    with _running_shop(keys) as url:
        for store in stores:
            connection = {"base_url": url, "credentials": {"apiKey": keys[store.slug]}}
            save_connection(store, api, connection, actor=COMMAND_LINE)
        yield stores


def admin_password() -> str | None:
    """Returns the demo admin's generated password, or None once someone has changed it."""
    password = _secret("admin_password")
    user = User.objects.filter(username=ADMIN).first() or User.objects.create_superuser(ADMIN, password=password)
    return password if user.check_password(password) else None


def sample_portfolio() -> Portfolio | None:
    """Returns the portfolio of the sample stores, unless someone has deleted or emptied it."""
    return Portfolio.objects.filter(slug=_PORTFOLIO).exclude(tenants=None).first()


def agent_key(opened: Tenant | Portfolio) -> str:
    """Returns the last run's key, so that a client set up then still works, or a new one if that was revoked."""
    path = settings.DATA_DIR / f"{opened.slug}.agent_key"
    live = opened.keys.filter(revoked_at=None, portfolio=opened if isinstance(opened, Portfolio) else None)
    if path.exists() and live.filter(digest=digest_of(secret := path.read_text().strip())).exists():
        return secret
    for lost in live.filter(name=_KEY_NAME):
        revoke_key(lost, actor=COMMAND_LINE)
    path.unlink(missing_ok=True)
    if isinstance(opened, Portfolio):
        return stored_secret(path, lambda: create_portfolio_key(opened, _KEY_NAME, actor=COMMAND_LINE)[1])
    return stored_secret(path, lambda: create_key(opened, _KEY_NAME, actor=COMMAND_LINE)[1])


def _secret(name: str) -> str:
    return stored_secret(settings.DATA_DIR / name, lambda: secrets.token_hex(10))


@contextmanager
def _running_shop(keys: dict[str, str]) -> Iterator[str]:
    """Runs the sample shop in a thread, and yields its URL.

    The thread must end before Python does: a uvloop that wakes afterwards crashes the process.
    """
    database = settings.DATA_DIR / "shop.sqlite3"
    for slug in keys:
        with open_records(database, slug) as records:
            samples.fill(records)
    config = uvicorn.Config(build_shop(database, keys), lifespan="off", ws="none", log_config=None, access_log=False)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=server.run, args=([listener],), name="shop")).start()
        try:
            yield url
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
