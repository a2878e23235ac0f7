"""The sample shop behind a real HTTP source that a test can change."""

import hashlib
import io
import json
import zipfile

from common.audit import COMMAND_LINE
from specs.catalog.tools import catalogs
from specs.models import Api
from specs.refresh.review import decide, waiting
from specs.refresh.runs import refresh_api
from tests.support import documents
from tests.support.upstream import Answer, Upstream

TOKEN = "planted-source-token"


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, json.dumps(content))
    return buffer.getvalue()


class Source:
    """Serves `document`, as it is at each request: a mapping as JSON, bytes as they are."""

    def __init__(self, world):
        self.world, self.server = world, Upstream()
        self.document, self.has_etag = documents.shop(), True
        self.url = f"{self.server.url}/shop.json?token={TOKEN}"
        self.server.handler = self.respond

    def respond(self, request):
        content = self.document if isinstance(self.document, bytes) else json.dumps(self.document).encode()
        etag = f'"{hashlib.sha256(content).hexdigest()}"'
        if request.headers["if-none-match"] == etag:
            return Answer(b"", 304)
        return Answer(content, headers={"etag": etag} if self.has_etag else {})

    @property
    def paths(self):
        return self.document["paths"]

    @property
    def api(self):
        return Api.objects.get(slug="shop")

    def add(self, **settings):
        self.world.apply({"apis": {"shop": {"source": self.url, **settings}}})

    def move(self, path, new_path):
        self.paths[new_path] = self.paths.pop(path)

    def refresh(self):
        run = refresh_api(self.api, actor=COMMAND_LINE)
        self.world.settle()
        return run

    def decide(self, accept=True):
        count = decide(self.api, waiting().values_list("pk", flat=True), accept=accept, actor=COMMAND_LINE)
        self.world.settle()
        return count


def serving():
    """The shop's operations by tool name."""
    return {name: tool.operation for name, tool in catalogs()["shop"].tools.items()}


def held():
    """The kinds of difference that wait, by tool name."""
    return {change.tool.name: {difference.kind for difference in change.differences} for change in waiting()}
