"""MCP requests, sent once through httpx or for a while through wrk."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace

import httpx

MODERN, LEGACY = "2026-07-28", "2025-06-18"
CONNECTIONS = 32
SCRIPT = """
local targets, prepared, turn = {targets}, {{}}, 0
failed = 0
function init()
  for index, target in ipairs(targets) do
    local headers = {headers}
    headers["Authorization"] = "Bearer " .. target[2]
    prepared[index] = wrk.format("POST", target[1], headers, [==[{body}]==])
  end
end
function request()
  turn = turn % #prepared + 1
  return prepared[turn]
end
function response(status, headers, body)
  if status ~= 200 or not body:find([==[{success}]==], 1, true) then failed = failed + 1 end
end
local threads = {{}}
function setup(thread) table.insert(threads, thread) end
function done(summary)
  local errors = summary.errors
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format("RESULT %d %d %d", summary.requests, threads[1]:get("failed") + lost, summary.duration))
end
"""


@dataclass
class Request:
    url: str
    keys: dict  # a key for each path; they take turns
    method: str
    params: dict = field(default_factory=dict)
    version: str = MODERN

    @property
    def headers(self):
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        named = {"Mcp-Name": self.params["name"]} if "name" in self.params else {}
        modern = {"Mcp-Method": self.method} | named if self.version == MODERN else {}
        return headers | {"MCP-Protocol-Version": self.version} | modern

    @property
    def body(self):
        meta = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}
        params = self.params | ({"_meta": meta} if self.version == MODERN else {})
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": self.method, "params": params})

    def once(self, client=httpx):
        path, key = next(iter(self.keys.items()))
        headers = self.headers | {"Authorization": f"Bearer {key}"}
        return client.post(self.url + path, content=self.body, headers=headers, timeout=120).json()["result"]

    def finished(self, client=httpx):
        """Returns the text of a tool call's answer, waiting for it if it becomes a job. Exits if it fails."""
        result = self.once(client)
        while (text := result["content"][0]["text"]).startswith('{"job":'):
            check = {"name": "check_job", "arguments": {"id": json.loads(text)["job"]}}
            result = replace(self, params=check).once(client)
        if result.get("isError"):
            sys.exit(f"{self.params['name']} failed: {text}")
        return text

    def load(self, seconds, connections=CONNECTIONS):
        """The requests answered, those among them that failed, and the seconds taken."""
        script = SCRIPT.format(
            targets="{" + ",".join(f'{{"{path}", "{key}"}}' for path, key in self.keys.items()) + "}",
            headers="{" + ",".join(f'["{name}"] = "{value}"' for name, value in self.headers.items()) + "}",
            body=self.body,
            success='"isError":false' if self.method == "tools/call" else '"tools":[{',
        )
        with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
            file.write(script)
            file.flush()
            command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "60s", "-s", file.name, self.url]
            report = subprocess.check_output(command, text=True)
        answered, failed, microseconds = map(int, re.search(r"RESULT (\d+) (\d+) (\d+)", report).groups())
        return answered, failed, microseconds / 1e6
