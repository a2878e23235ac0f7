"""Runs the MCP conformance scenarios that apply to a gateway against the demo. It needs Node 22 or newer.

The other scenarios need the suite's own fixture tools, so passing is not full conformance.
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": ["tools-list", "dns-rebinding-protection", "http-header-validation", "server-stateless", "caching"],
}
NOT_APPLICABLE = Path(__file__).with_name("conformance-not-applicable.yaml")
CONNECT_LINE = re.compile(r'http://127\.0\.0\.1:(\d+)(/t/\S+) --header "(.+)"')
END_OF_REQUEST_LINE = b" HTTP/1.1\r\n"


async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter, header: bytes = b"") -> None:
    with closing(sink), suppress(ConnectionError):
        while data := await source.read(65536):
            sink.write(data.replace(END_OF_REQUEST_LINE, END_OF_REQUEST_LINE + header))
            await sink.drain()


async def add_key(port: int, header: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """The suite cannot send a key. This works on bytes, as an HTTP library would tidy the headers under test."""
    replies, requests = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(copy(reader, requests, f"{header}\r\n".encode()), copy(replies, writer))


async def first_store(output: asyncio.StreamReader) -> tuple[int, str, str]:
    async for line in output:
        if found := CONNECT_LINE.search(line.decode()):
            return int(found[1]), found[2], found[3]
    raise SystemExit("The demo did not start.")


async def passes(url: str, version: str, scenario: str, folder: str) -> bool:
    options = ["--url", url, "--spec-version", version, "--scenario", scenario, "--expected-failures", NOT_APPLICABLE]
    suite = await asyncio.create_subprocess_exec("npx", "--yes", SUITE, "server", *options, cwd=folder)
    return await suite.wait() == 0


async def run(folder: str) -> dict[str, bool]:
    environment = os.environ | {"PORTARIA_DATA_DIR": folder, "PORTARIA_PUBLIC_URL": ""}
    demo = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "gateway", "demo", "--port", "0", env=environment, stdout=asyncio.subprocess.PIPE
    )
    try:
        assert demo.stdout
        port, path, header = await first_store(demo.stdout)
        async with await asyncio.start_server(partial(add_key, port, header), "127.0.0.1", 0) as proxy:
            url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}{path}"
            return {
                f"{version} {scenario}": await passes(url, version, scenario, folder)
                for version, scenarios in SCENARIOS.items()
                for scenario in scenarios
            }
    finally:
        with suppress(ProcessLookupError):
            demo.terminate()
        await demo.wait()


def node_version() -> int:
    return int(subprocess.check_output(["node", "--print", "parseInt(process.versions.node)"]))


def main() -> None:
    if not shutil.which("npx") or node_version() < 22:
        sys.exit("The conformance suite needs Node 22 or newer, with npx on the PATH.")
    with tempfile.TemporaryDirectory() as folder:
        results = asyncio.run(run(folder))
    for name, passed in results.items():
        print(f"{'passed' if passed else 'FAILED'}  {name}")
    sys.exit(not all(results.values()))


if __name__ == "__main__":
    main()
