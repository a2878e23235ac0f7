"""docker-compose.yml: its form, and its own commands and health checks run as plain processes."""

import json
import re
import secrets
import shutil
import socket
import subprocess
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from cryptography.fernet import Fernet
from prometheus_client.parser import text_string_to_metric_families

from specs.outbound.retries import RetryPolicy
from tests.production.installation import Installation, hanging, passed, race, received
from tests.support.processes import free_port
from tests.support.services import PATIENCE, Redis
from tests.support.serving import eventually
from tests.support.upstream import Upstream

ROOT = Path(__file__).parents[3]
SECRETS = {
    "PORTARIA_SECRET_KEY": secrets.token_hex(32),
    "PORTARIA_ENCRYPTION_KEYS": Fernet.generate_key().decode(),
    "POSTGRES_PASSWORD": secrets.token_hex(32),
    "REDIS_PASSWORD": secrets.token_hex(32),
}
DOT_ENV = SECRETS | {"PORTARIA_PUBLIC_URL": "https://mcp.example.test", "PORTARIA_METRICS_TOKEN": secrets.token_hex(32)}


def services():
    """The file's services, with its variables filled in as Compose fills them."""
    text = (ROOT / "docker-compose.yml").read_text()
    variable = re.compile(r"\$\{(\w+):(?:\?[^{}]*|-([^{}]*))\}")
    while variable.search(text):
        text = variable.sub(lambda found: DOT_ENV.get(found[1]) or found[2], text)
    return yaml.safe_load(text.replace("$$", "$"))["services"]


def test_compose_accepts_the_file_and_refuses_it_without_each_secret(tmp_path):
    if (compose := shutil.which("docker-compose")) is None:
        pytest.skip("this test needs docker-compose on PATH")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def config(values):
        example = (ROOT / ".env.example").read_text()
        (tmp_path / ".env").write_text(re.sub(r"(?m)^(\w+)=$", lambda m: m[0] + values.get(m[1], ""), example))
        command, environment = [compose, "config", "--format", "json"], {"HOME": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    accepted = config(DOT_ENV)
    assert (accepted.returncode, accepted.stderr) == (0, "")
    resolved = json.loads(accepted.stdout)["services"]
    assert set(resolved) == {"web", "worker", "beat", "migrate", "postgres", "redis"}
    for name, service in services().items():
        assert resolved[name].get("command") == service.get("command")
        assert service["environment"].items() <= resolved[name]["environment"].items()
    for name in SECRETS:
        refused = config(DOT_ENV | {name: ""})
        assert refused.returncode and name in refused.stderr


def test_no_service_is_root_or_open_to_other_machines_and_calls_can_finish():
    found = services()
    assert {service["user"] for service in found.values()} == {"portaria", "postgres", "redis"}
    assert [port for service in found.values() for port in service.get("ports", [])] == ["127.0.0.1:8000:8000"]
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["migrate"]
    assert int(found["web"]["stop_grace_period"].removesuffix("s")) >= RetryPolicy.deadline + 15


class Stack:
    """Only addresses differ from the file: everything is on loopback, on free ports."""

    def __init__(self, folder, postgres, closing):
        self.services, self.port, self.upstream = services(), free_port(), Upstream()
        closing.callback(self.upstream.stop)
        redis = closing.enter_context(Redis(*self.services["redis"]["command"][1:], password=SECRETS["REDIS_PASSWORD"]))
        postgres.create("compose")
        hosts = {
            "@postgres:5432/portaria": f"@127.0.0.1:{postgres.port}/compose",
            "@redis:6379": f"@127.0.0.1:{redis.port}",
        }
        variables = {
            name: re.sub("|".join(hosts), lambda found: hosts[found[0]], value)
            for name, value in (DOT_ENV | self.services["web"]["environment"]).items()
        }
        self.site = Installation(folder, **variables)
        self.site.data.mkdir()  # the image has it
        migration = self.site.execute(self.local(self.services["migrate"]["command"]))
        assert migration.returncode == 0, migration.stderr
        self.site.add_stores(self.upstream, {"racing": {"per_day": 500, "concurrent": 100}, "leaving": {}})
        self.web, self.worker, self.beat = (
            closing.enter_context(self.site.process(self.local(self.services[name]["command"])))
            for name in ("web", "worker", "beat")
        )
        self.web.url = f"http://127.0.0.1:{self.port}"
        self.web.wait_until_well()
        eventually(lambda: self.web.log.read_text().count("is serving") == 4, PATIENCE)

    def local(self, command):
        return [part.replace("0.0.0.0", "127.0.0.1").replace("8000", str(self.port)) for part in command]

    def is_healthy(self, name):
        kind, *command = self.local(self.services[name]["healthcheck"]["test"])
        return self.site.execute(command if kind == "CMD" else ["sh", "-c", *command]).returncode == 0


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres):
    with ExitStack() as closing:
        yield Stack(tmp_path_factory.mktemp("compose"), postgres, closing)


def test_every_service_passes_its_health_check_and_the_deployment_check_is_clean(stack):
    for name in ("web", "worker", "beat"):
        eventually(lambda name=name: stack.is_healthy(name), PATIENCE)
    assert "no issues" in stack.site.run("check", "--deploy", "--fail-level", "WARNING")


def test_the_worker_imports_an_api_and_prunes_the_log(stack, postgres):
    stack.site.python("""
from datetime import timedelta
from django.utils import timezone
from gateway.celery import app
from gateway.models import Call
from common.audit import COMMAND_LINE
from specs.refresh.background import start_adding
from tenants.models import Tenant
for days in (89, 91):
    Call.objects.create(tenant=Tenant.objects.get(slug="leaving"), tool=days, at=timezone.now() - timedelta(days))
start_adding({"slug": "second"}, ("shop.json", open("shop.json", "rb").read()), actor=COMMAND_LINE)
app.send_task(app.conf.beat_schedule["tidy"]["task"])
""")
    eventually(lambda: postgres.query("compose", "SELECT 1 FROM specs_tool WHERE name = 'second_get_item'"), PATIENCE)
    old = "SELECT tool FROM gateway_call WHERE outcome = ''"
    eventually(lambda: postgres.query("compose", old) == [("89",)], PATIENCE)
    assert [line for line in stack.worker.log.read_text().splitlines() if '"ERROR"' in line] == []


def test_four_workers_let_exactly_500_of_2000_racing_calls_through_and_their_metrics_add_up(stack):
    assert passed(race([stack.web.agent("racing")], 2000)) == len(received(stack.upstream, "racing")) == 500
    assert [stack.web.get("/metrics", **sent).status_code for sent in ({}, {"authorization": "Bearer x"})] == [401] * 2
    for _ in range(4):  # whichever worker answers
        page = stack.web.get("/metrics", authorization=f"Bearer {DOT_ENV['PORTARIA_METRICS_TOKEN']}").text
        samples = [sample for family in text_string_to_metric_families(page) for sample in family.samples]
        counts = {s.labels["outcome"]: s.value for s in samples if s.labels.get("store") == "racing"}
        assert counts == {"ok": 500, "over_quota": 1500}


def test_a_stranger_s_forwarded_headers_are_ignored(stack):
    reply = stack.web.get("/admin/login/", host="mcp.example.test", x_forwarded_proto="https")
    assert (reply.status_code, reply.headers["location"]) == (301, "https://mcp.example.test/admin/login/")


def test_sigterm_refuses_new_connections_and_lets_calls_finish(stack, postgres):
    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", stack.port))

    agent = stack.web.agent("leaving")
    with hanging(stack.upstream) as pool:
        calls = [pool.submit(agent.call, tool) for tool in ("shop_list_items", "shop_create_refund") * 4]
        eventually(lambda: len(received(stack.upstream, "leaving")) == 8, PATIENCE)
        stack.web.process.terminate()
        eventually(refuses, PATIENCE)
    assert passed(call.result() for call in calls) == 8
    assert stack.web.process.wait(PATIENCE) == 0 and not stack.is_healthy("web")
    logged = "SELECT outcome FROM gateway_call WHERE caller = 'leaving'"
    assert Counter(postgres.query("compose", logged)) == {("ok",): 8}
    assert not [secret for secret in SECRETS.values() if secret in stack.web.log.read_text()]
    for server in (stack.worker, stack.beat):
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
