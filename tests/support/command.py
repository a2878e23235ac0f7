"""The real `portaria` command, on a data folder of its own."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

PORTARIA = (sys.executable, "-m", "gateway")
SECRET = "planted-in-the-environment"
_ADMIN_URL = re.compile(r"(http://\S+)/admin/")


def environment(folder, **more):
    return {**os.environ, "PORTARIA_DATA_DIR": str(folder), "DATABASE_URL": "", **more}


@contextmanager
def serving(**options):
    """A server on a free port, and its URL. It is killed when the block ends."""
    with subprocess.Popen([*PORTARIA, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process, next(found[1] for line in process.stdout if (found := _ADMIN_URL.search(line)))
        finally:
            process.kill()


def output_of(done, fails):
    """A finished command's output or, where it `fails`, its error."""
    assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stderr
    return done.stderr if fails else done.stdout


class Portaria:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.environment = environment(self.data, SHOP_KEY=SECRET)

    def run(self, *arguments, fails=False, **variables):
        options = {"env": self.environment | variables, "cwd": self.folder, "timeout": 120}
        return output_of(subprocess.run([*PORTARIA, *arguments], capture_output=True, text=True, **options), fails)

    def apply(self, **connection):
        connections = {"shop": {"credentials": {"key": "${SHOP_KEY}"}} | connection}
        store = {"name": "Açaí", "enable": ["*"], "writes": "allow", "connections": connections}
        config = {"apis": {"shop": {"source": "shop.json"}}, "tenants": {"acme": store}}
        (self.folder / "config.json").write_text(json.dumps(config))
        return self.run("apply", "config.json")

    def serving(self):
        return serving(env=self.environment, cwd=self.folder, stderr=subprocess.PIPE)
