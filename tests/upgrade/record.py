"""Installs a release from git, uses it as staff and agents would, and keeps what it stored as a fixture.

Usage: .venv/bin/python -m tests.upgrade.record COMMIT
"""

# ruff: noqa: E402
import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import yaml
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.urls import reverse

from gateway.demo import samples
from tests.gateway.oauth.conftest import BACK, CHALLENGE, VERIFIER, query_of
from tests.production.installation import Installation
from tests.support.serving import Agent, eventually
from tests.support.world import secret_of
from tests.upgrade.upstreams import DESK_SOURCE, KINDS, SHOP_SOURCE, STORE, TOKENS, Upstreams

PASSWORD = "a password for the fixture"
_REMADE_BY_MIGRATING = ("contenttypes", "auth.permission")


def install(commit, folder):
    """Returns the release's source and its programs."""
    source, uv = folder / "source", Path(sys.executable).with_name("uv")
    source.mkdir()
    subprocess.run(["tar", "-xC", source], input=subprocess.check_output(["git", "archive", commit]), check=True)
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, folder / "env"], check=True)
    pinned = ["-c", source / "requirements.lock"]
    subprocess.run([uv, "pip", "install", "-q", "-p", folder / "env", *pinned, source], check=True)
    return source, folder / "env/bin"


def desk(method):
    """A help desk's document, in which `method` clears a ticket."""
    ticket = {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
    paths = {
        "/tickets/search": {"post": {"operationId": "searchTickets", "summary": "Search tickets"}},
        "/tickets/{id}": {method: {"operationId": "clearTicket", "summary": "Clear ticket", "parameters": [ticket]}},
    }
    return {"openapi": "3.0.3", "info": {"title": "Desk", "version": "1"}, "paths": paths}


class Recorder:
    def __init__(self, commit, folder):
        source, programs = install(commit, folder)
        self.demo, self.upstreams, self.facts = source / "gateway/demo", Upstreams(folder), {"password": PASSWORD}
        self.release = Installation(
            folder,
            PATH=os.pathsep.join([str(programs), os.environ["PATH"]]),
            DJANGO_SUPERUSER_PASSWORD=PASSWORD,
            PORTARIA_REFRESH_AT=f"{datetime.now(UTC) + timedelta(hours=12):%H:%M}",  # so that none falls due
        )

    def run(self):
        self.set_up()
        with self.release.serving() as server, httpx.Client(base_url=server.url, trust_env=False) as self.browser:
            self.facts |= {"public_url": server.url, "upstreams_url": self.upstreams.url}
            self.mcp_url = f"{server.url}/t/{STORE}/mcp"
            self.browser.get("/admin/login/")
            self.submit("/admin/login/", username="boss", password=PASSWORD)
            self.connect_app()
            self.write()
            self.change_apis()
            self.turn_on_two_factor()
            self.facts["calls"] = [call["id"] for call in self.api("GET", "calls/?limit=200")["results"]]
            self.facts["tools"] = sorted(Agent(self.mcp_url, self.facts["key"]).tools())
        self.upstreams.stop()

    def set_up(self):
        with self.upstreams.records() as records:
            samples.fill(records)
        self.shop = yaml.safe_load((self.demo / "openapi.yaml").read_text())
        self.upstreams.documents = {SHOP_SOURCE: self.shop, DESK_SOURCE: desk("get")}
        url, config = self.upstreams.url, yaml.safe_load((self.demo / "config.yaml").read_text())
        config["apis"] = {
            "shop": {"source": url + SHOP_SOURCE, "overlay": str(self.demo / "overlay.yaml")},
            "desk": {"source": url + DESK_SOURCE},
        }
        connection = {"base_url": url, "credentials": {"apiKey": secret_of(STORE)}}
        config["tenants"][STORE] |= {"oauth": True, "connections": {"shop": connection}}
        config["tenants"]["books"] |= {
            "writes": "deny",
            "enable": ["desk:*"],
            "connections": {"desk": {"base_url": url}},
        }
        (self.release.folder / "config.json").write_text(json.dumps(config))
        self.release.run("apply", "config.json")
        self.release.run("createsuperuser", "--noinput", "--username", "boss", "--email", "boss@example.test")
        self.facts |= {
            "token": self.release.run("token", "create", "boss", "--name", "script").strip(),
            "key": self.release.run("key", "create", STORE, "--name", "assistant").strip(),
            "books_key": self.release.run("key", "create", "books", "--name", "assistant").strip(),
        }

    def connect_app(self):
        client = self.browser.post("/oauth/register", json={"redirect_uris": [BACK], "client_name": "Chat"}).json()
        app = {"client_id": client["client_id"], "redirect_uri": BACK}
        query = {"response_type": "code", "resource": self.mcp_url, "code_challenge_method": "S256"}
        consent = httpx.URL("/oauth/authorize", params=app | query | {"code_challenge": CHALLENGE})
        code = query_of(self.submit(consent, allow="").headers["location"])["code"]
        form = app | {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        self.facts["app"] = app | self.browser.post("/oauth/token", data=form).raise_for_status().json()

    def write(self):
        agent, app = Agent(self.mcp_url, self.facts["key"]), Agent(self.mcp_url, self.facts["app"]["access_token"])
        eventually(lambda: app.post("tools/list").is_success)
        assert not agent.call("shop_get_price", productId=4).is_error
        assert not agent.call("shop_update_product", productId=1, name="Cerrado beans, 500 g").is_error
        held = {
            "done": agent.call("shop_set_price", productId=1, amount=4490),
            "rejected": agent.call("shop_set_price", productId=2, amount=1),
            "failed": agent.call("shop_cancel_order", orderId=1001),  # it has been shipped
            "update": agent.call("shop_set_price", productId=4, amount=29900),
            "action": agent.call("shop_cancel_order", orderId=1010),
            "app": app.call("shop_set_price", productId=5, amount=20900),
        }
        ids = self.facts["approvals"] = {name: re.search(r"Request (\S+)", each.text)[1] for name, each in held.items()}
        for name, verdict in (("done", "approve"), ("rejected", "reject"), ("failed", "approve")):
            decided = self.api("POST", f"approvals/{ids[name]}/{verdict}/", reason=f"The reason for {name}")
            assert decided["status"] == name

    def change_apis(self):
        overrides = {"desk_search_tickets": "read", "desk_clear_ticket": "read", "shop_adjust_stock": "destructive"}
        for name, risk in overrides.items():
            self.api("PATCH", f"tools/{name}/", risk=risk)
        self.upstreams.documents[DESK_SOURCE] = desk("delete")
        self.release.run("refresh", "desk", "--accept")
        warehouse = {"name": "warehouse", "in": "query", "required": True, "schema": {"type": "string"}}
        self.shop["paths"]["/stock/{productId}"]["get"]["parameters"] = [warehouse]
        self.release.run("refresh", "shop")
        gone = f"{self.upstreams.url}/private/{TOKENS['folder']}/gone.yaml?token={TOKENS['query']}"
        assert self.imported(self.api("POST", "apis/", slug="gone", source=gone)["id"]) == "failed"
        upload = {"upload": ("orders.json", json.dumps(desk("get")))}
        page = self.submit("/admin/specs/api/add/", upload, slug="copy", pack_name="vtex").headers["location"]
        assert self.imported(re.search(r"\d+", page)[0]) == "done"

    def turn_on_two_factor(self):
        self.submit(reverse("account_reauthenticate"), password=PASSWORD)
        page = reverse("mfa_activate_totp")
        secret = self.facts["totp_secret"] = re.search(r"\b[A-Z2-7]{32}\b", self.browser.get(page).text)[0]
        assert self.submit(page, code=format_hotp_value(hotp_value(secret, int(time.time()) // 30))).is_redirect

    def imported(self, number):
        eventually(lambda: self.api("GET", f"imports/{number}/")["finished_at"], 120)
        return self.api("GET", f"imports/{number}/")["status"]

    def api(self, method, path, **body):
        headers = {"authorization": f"Bearer {self.facts['token']}"}
        reply = self.browser.request(method, f"/api/v1/{path}", json=body or None, headers=headers)
        return reply.raise_for_status().json()

    def submit(self, url, files=None, **form):
        form["csrfmiddlewaretoken"] = self.browser.cookies["csrftoken"]
        return self.browser.post(url, data=form, files=files)

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        left_out = [f"--exclude={name}" for name in _REMADE_BY_MIGRATING]
        self.release.run("dumpdata", "--all", "--format=jsonl", *left_out, "--output", folder / "rows.jsonl.gz")
        with closing(sqlite3.connect(self.release.data / "portaria.sqlite3")) as database:
            migrations = dict(database.execute("SELECT app, max(name) FROM django_migrations GROUP BY app"))
        with self.upstreams.records() as records:
            shop = {kind: records.all(kind) for kind in KINDS}
        keys = {name: (self.release.data / name).read_text() for name in ("secret_key", "encryption_key")}
        facts = self.facts | keys | {"migrations": migrations, "recorded_at": datetime.now(UTC).isoformat()}
        (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")
        (folder / "upstreams.json").write_text(json.dumps({"documents": self.upstreams.documents, "shop": shop}) + "\n")


if __name__ == "__main__":
    (commit,) = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        recorder = Recorder(commit, Path(scratch))
        recorder.run()
        recorder.save(Path(__file__).with_name("releases") / commit)
