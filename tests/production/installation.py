"""Portaria as an operator runs it: real commands and servers, in processes of their own."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import httpx

from tests.support import documents
from tests.support.command import output_of
from tests.support.processes import free_port
from tests.support.services import PATIENCE
from tests.support.serving import Agent, eventually
from tests.support.upstream import Answer
from tests.support.world import secret_of

_MAKE_KEYS = """
import json
from common.audit import COMMAND_LINE
from tenants.staff.keys import create_key
from tenants.models import Tenant
print(json.dumps({
    name: create_key(Tenant.objects.get(slug=name.split()[0]), name, actor=COMMAND_LINE, **options)[1]
    for name, options in %r.items()
}))
"""


def paced_shop():
    """The sample shop and an overlay that allows `shop_get_item` once in 20 seconds."""
    limit = documents.traits("/items/{id}", "get", limit={"name": "items", "per_minute": 3})
    return documents.shop(), documents.overlay(limit)


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str = ""
    keys: dict = None

    def agent(self, key):
        return Agent(f"{self.url}/t/{key.split()[0]}/mcp", self.keys[key])

    def get(self, path, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return httpx.get(self.url + path, headers=headers, timeout=PATIENCE, trust_env=False, verify=False)

    def state(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.get("/readyz").json()
        return {}

    def wait_until_well(self):
        eventually(lambda: set(self.state().values()) == {True}, PATIENCE)

    def log_lines(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


class Installation:
    def __init__(self, folder, **variables):
        self.folder, self.data, self.keys = folder, folder / "data", {}
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PORTARIA_", "DATABASE_URL", "REDIS_URL", "DJANGO_"))
        }
        self.environment = inherited | {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PORTARIA_DATA_DIR": str(self.data),
            "PORTARIA_ALLOWED_NETWORKS": "127.0.0.1/32",
            **variables,
        }

    def execute(self, command, **variables):
        environment = self.environment | variables
        return subprocess.run(command, env=environment, cwd=self.folder, text=True, capture_output=True, timeout=300)

    def run(self, *arguments, fails=False, **variables):
        return output_of(self.execute(["portaria", *map(str, arguments)], **variables), fails)

    def python(self, code, **variables):
        return self.run("shell", "--no-imports", "--verbosity", 0, "--command", code, **variables)

    def add_stores(self, upstream, quotas, keys=None):
        """Each store gets a key named after it. Others are named `STORE NAME` in `keys`, with their options."""
        for name, content in zip(("shop.json", "overlay.json"), paced_shop(), strict=True):
            (self.folder / name).write_text(json.dumps(content))
        stores = {
            slug: {
                "enable": ["*"],
                "writes": "allow",
                "quota": quota,
                "connections": {"shop": {"send_to": upstream.url, "credentials": {"key": secret_of(slug)}}},
            }
            for slug, quota in quotas.items()
        }
        self.apply({"apis": {"shop": {"source": "shop.json", "overlay": "overlay.json"}}, "tenants": stores}, keys)

    def apply(self, config, keys=None):
        (self.folder / "config.json").write_text(json.dumps(config))
        self.run("apply", "config.json")
        self.keys |= json.loads(self.python(_MAKE_KEYS % ({slug: {} for slug in config["tenants"]} | (keys or {}))))

    @contextmanager
    def process(self, command, url="", **variables):
        log = self.folder / f"{uuid4()}.log"
        with log.open("w") as errors:
            options = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": errors, "start_new_session": True}
            process = subprocess.Popen(command, env=self.environment | variables, **options)
        try:
            yield Server(process, log, url, self.keys)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with its workers
            process.wait()

    @contextmanager
    def serving(self, *options, scheme="http", **variables):
        port = free_port()
        command = ["portaria", "serve", "--port", str(port), *options]
        with self.process(command, f"{scheme}://127.0.0.1:{port}", **variables) as server:
            server.wait_until_well()
            yield server


def race(agents, count, tool="shop_list_items"):
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(lambda number: agents[number % len(agents)].call(tool), range(count)))


def passed(outcomes):
    return sum(not outcome.is_error for outcome in outcomes)


def received(upstream, slug):
    return [request for request in upstream.received if request.headers["x-shop-key"] == secret_of(slug)]


@contextmanager
def hanging(upstream, when=lambda request: True):
    """The upstream answers those requests only once the block ends. Yields a pool to make calls in."""
    release = threading.Event()

    def answer(request):
        if when(request):
            release.wait(PATIENCE)
        return Answer({"ok": True})

    upstream.handler = answer
    with ThreadPoolExecutor(200) as pool:
        try:
            yield pool
        finally:
            release.set()
