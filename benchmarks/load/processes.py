"""Starts the servers that a benchmark needs, on loopback, and stops them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

PORTARIA = [sys.executable, "-m", "gateway"]
BRAND = {"Id": 7, "Name": "Orma", "Text": "Outdoor gear", "Keywords": "tents", "Active": True, "Score": None}
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/nginx.log;
events {{ worker_connections 1024; }}
http {{
  access_log off; keepalive_requests 1000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{
    listen 127.0.0.1:{port};
    location = /status {{ stub_status; }}
    location / {{ default_type application/json; return 200 '{body}'; }}
  }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def started(command, port, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as process:
        try:
            while True:
                if process.poll() is not None:
                    sys.exit(f"{command[0]} did not start.")
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


class Nginx:
    def __init__(self, stack, folder):
        port = free_port()
        self.url, self._asked = f"http://127.0.0.1:{port}", 0
        (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=port, body=json.dumps(BRAND)))
        stack.enter_context(started(["nginx", "-c", folder / "nginx.conf", "-e", folder / "nginx.log"], port))

    def answered(self):
        """Requests so far, apart from these questions."""
        self._asked += 1
        return int(httpx.get(f"{self.url}/status").text.splitlines()[2].split()[2]) - self._asked


class Portaria:
    """One installation. `storage` holds DATABASE_URL and REDIS_URL, if any."""

    def __init__(self, folder, **storage):
        folder.mkdir()
        self.folder = folder
        own = {"PORTARIA_DATA_DIR": str(folder), "PORTARIA_ALLOWED_NETWORKS": "127.0.0.0/8"}
        self.environment = os.environ | own | {"DATABASE_URL": "", "REDIS_URL": ""} | storage
        self.run("migrate")

    def run(self, *arguments):
        done = subprocess.run([*PORTARIA, *map(str, arguments)], env=self.environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout

    def evaluate(self, expression):
        """A Python expression over the models, as JSON."""
        code = f"import json; from tenants.staff.keys import create_key; print(json.dumps({expression}))"
        return json.loads(self.run("shell", "-c", code).splitlines()[-1])

    def apply(self, config):
        """Returns a new key for each of its tenants."""
        (self.folder / "config.json").write_text(json.dumps(config))
        self.run("apply", self.folder / "config.json")
        tenants = f"Tenant.objects.filter(slug__in={list(config['tenants'])})"
        return self.evaluate(f"{{t.slug: create_key(t, 'load', actor='benchmark')[1] for t in {tenants}}}")

    @contextmanager
    def serving(self, workers=1):
        port = free_port()
        with started([*PORTARIA, "serve", "--port", port, "--workers", workers], port, env=self.environment) as process:
            httpx.get(f"http://127.0.0.1:{port}/readyz", timeout=120).raise_for_status()
            self.url, self.pid = f"http://127.0.0.1:{port}", process.pid
            yield self

    def megabytes(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)])) / 1024


@contextmanager
def fastmcp(python, archive, glob, upstream):
    port = free_port()
    with started([python, Path(__file__).with_name("fastmcp_server.py"), archive, glob, upstream, port], port):
        yield f"http://127.0.0.1:{port}"
