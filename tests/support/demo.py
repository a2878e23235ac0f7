"""`portaria demo`, in a child process."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.support.command import PORTARIA, environment
from tests.support.processes import running
from tests.support.serving import Agent


@dataclass
class Demo:
    printed: str
    process: subprocess.Popen

    def field(self, name):
        return re.search(rf"^{name}: +(.+)$", self.printed, re.M)[1]

    def agent(self, store):
        return Agent(*re.search(rf'http {store} (\S+) --header "Authorization: Bearer (\S+)"', self.printed).groups())

    @contextmanager
    def signed_in(self):
        with httpx.Client(base_url=self.field("Admin"), follow_redirects=True, trust_env=False, timeout=60) as browser:
            browser.get("login/")
            form = {"username": self.field("User"), "password": self.field("Password"), "next": "/admin/"}
            browser.post("login/", data=form | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            yield browser


@contextmanager
def demo(folder, port=0, command=PORTARIA, **variables):
    arguments = [*command, "demo", "--port", str(port)]
    with running(arguments, cwd=folder, env=environment(folder, **variables), stdout=subprocess.PIPE) as process:
        printed = ""
        while "Ctrl-C" not in printed:
            line = process.stdout.readline()
            assert line, f"the demo ended after printing: {printed}"
            printed += line
        yield Demo(printed, process)
