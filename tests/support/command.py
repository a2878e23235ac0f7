"""The real `portaria` command, on a data folder of its own."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

SECRET = "planted-in-the-environment"


class Portaria:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.environment = os.environ | {"PORTARIA_DATA_DIR": str(self.data), "DATABASE_URL": "", "SHOP_KEY": SECRET}

    def start(self, *arguments, **variables):
        command, pipes = (
            [sys.executable, "-m", "gateway", *arguments],
            dict.fromkeys(["stdout", "stderr"], subprocess.PIPE),
        )
        return subprocess.Popen(command, env=self.environment | variables, cwd=self.folder, text=True, **pipes)

    def run(self, *arguments, fails=False, **variables):
        """Its output or, where it `fails`, its error."""
        process = self.start(*arguments, **variables)
        output, errors = process.communicate(timeout=120)
        assert bool(process.returncode) == fails and "Traceback" not in errors, errors
        return errors if fails else output

    def apply(self, **connection):
        connections = {"shop": {"credentials": {"key": "${SHOP_KEY}"}} | connection}
        store = {"name": "Açaí", "enable": ["*"], "writes": "allow", "connections": connections}
        config = {"apis": {"shop": {"source": "shop.json"}}, "tenants": {"acme": store}}
        (self.folder / "config.json").write_text(json.dumps(config))
        return self.run("apply", "config.json")

    @contextmanager
    def serving(self):
        with self.start("serve", "--port", "0") as process:
            try:
                yield process, re.search(r"http://[\d.:]+", process.stdout.readline())[0]
            finally:
                process.kill()
