"""Builds the configuration snippets that connect each MCP client to a store or portfolio."""

import shlex
from dataclasses import dataclass
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from common.json import json_text
from tenants.models import Portfolio, Tenant


@dataclass(frozen=True)
class Snippet:
    client: str
    hint: str
    text: str


def claude_command(opened: Tenant | Portfolio, secret: str) -> str:
    # Double quotes work in Windows shells too, and a key holds nothing that a shell expands inside them.
    command = shlex.join(["claude", "mcp", "add", "--transport", "http", opened.slug, opened.mcp_url])
    return f'{command} --header "Authorization: Bearer {secret}"'


def client_snippets(opened: Tenant | Portfolio, secret: str) -> list[Snippet]:
    name, url, bearer = opened.slug, opened.mcp_url, f"Bearer {secret}"
    remote = {"url": url, "headers": {"Authorization": bearer}}
    variable = f"PORTARIA_KEY_{name.upper().replace('-', '_')}"  # one for each store: people work with several
    codex = shlex.join(["codex", "mcp", "add", name, "--url", url, "--bearer-token-env-var", variable])
    bridge = {
        "command": "npx",
        "args": ["-y", "mcp-remote", url, "--header", "Authorization:${AUTH}"],
        "env": {"AUTH": bearer},
    }
    n8n = {
        "name": name,
        "type": "@n8n/n8n-nodes-langchain.mcpClientTool",
        "typeVersion": 1.2,
        "position": [0, 0],
        "parameters": {"endpointUrl": url, "serverTransport": "httpStreamable", "authentication": "bearerAuth"},
    }
    return [
        Snippet("Claude Code", _("Run this in a terminal."), claude_command(opened, secret)),
        Snippet(
            "Codex",
            _("Run this in a terminal, and add the first line to your shell's profile."),
            f"export {variable}={shlex.quote(secret)}\n{codex}",
        ),
        Snippet("Cursor", _("Add this to ~/.cursor/mcp.json."), _json({"mcpServers": {name: remote}})),
        Snippet(
            "VS Code",
            _("Run “MCP: Open User Configuration” and add this."),
            _json({"servers": {name: {"type": "http", **remote}}}),
        ),
        Snippet(
            "n8n",
            _("Paste this node into a workflow, then give it a Bearer Auth credential that holds the key."),
            _json({"nodes": [n8n], "connections": {}}),
        ),
        Snippet(
            _("Stdio bridge"),
            _("For a client that only starts local servers: add this to its configuration. It needs Node.js."),
            _json({"mcpServers": {name: bridge}}),
        ),
    ]


def _json(value: Any) -> str:
    return msgspec.json.format(json_text(value))
