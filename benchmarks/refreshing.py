"""Keeps read and write calls going through the embedded server while VTEX is refreshed and its changes accepted."""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

PORTARIA = [sys.executable, "-m", "gateway"]
LONGEST_PAUSE = 1.0  # seconds
# A write matters apart from a read: its log row needs the database, which the refresh is writing to.
CALLS = {
    "read": {"name": "vtex_get_order", "arguments": {"orderId": "1"}},
    "write": {"name": "vtex_start_handling_order", "arguments": {"orderId": "1"}},
}
Timing = tuple[float, float, bool]  # when a call began, when it ended, and whether it succeeded


class Store(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}")

    do_GET = do_POST = answer


def configuration(source: Path, stores: int, send_to: str) -> str:
    credentials = {"appKey": "sample-key", "appToken": "sample-token"}
    store = {
        "enable": ["*"],
        "listing": "direct",
        "writes": "allow",
        "quota": {"per_minute": 1_000_000, "per_day": 100_000_000},
        "connections": {"vtex": {"variables": {"accountName": "s"}, "credentials": credentials, "send_to": send_to}},
    }
    tenants = {f"store{number}": store for number in range(stores)}
    return json.dumps({"apis": {"vtex": {"pack": "vtex", "source": str(source)}}, "tenants": tenants})


def portaria(*arguments: str) -> str:
    done = subprocess.run([*PORTARIA, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


@contextmanager
def serving() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([*PORTARIA, "serve", "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"{url}/readyz", timeout=60, trust_env=False).is_success:
                        break
                time.sleep(0.1)
            else:
                sys.exit("The server did not start.")
            yield url
        finally:
            server.terminate()


def keep_calling(url: str, key: str, params: dict[str, object], stop: threading.Event) -> list[Timing]:
    accept = "application/json, text/event-stream"
    headers = {"authorization": f"Bearer {key}", "accept": accept, "mcp-protocol-version": "2025-06-18"}
    message, timings = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}, []
    with httpx.Client(headers=headers, timeout=60, trust_env=False) as client:
        while not stop.wait(0.02):
            began, succeeded = time.perf_counter(), False
            with suppress(httpx.TransportError, KeyError, ValueError):
                succeeded = not client.post(url, json=message).json()["result"]["isError"]
            timings.append((began, time.perf_counter(), succeeded))
    return timings


def report(kind: str, phase: str, timings: list[Timing]) -> bool:
    seconds, failed = [ended - began for began, ended, _ in timings], sum(not ok for *_, ok in timings)
    print(
        f"{kind:<6}{phase:<11}{len(seconds):5} calls  {failed} failed  "
        f"median {statistics.median(seconds) * 1000:5.0f} ms  longest {max(seconds) * 1000:5.0f} ms"
    )
    return not failed and max(seconds) < LONGEST_PAUSE


def measure(folder: Path, older: Path, newer: Path, stores: int, send_to: str) -> bool:
    source, file, stop = folder / "vtex.zip", folder / "portaria.json", threading.Event()
    shutil.copyfile(older, source)
    file.write_text(configuration(source, stores, send_to))
    portaria("apply", str(file))
    key = portaria("key", "create", "store0", "--name", "benchmark")
    with serving() as url, ThreadPoolExecutor() as threads:
        callers = {
            kind: threads.submit(keep_calling, f"{url}/t/store0/mcp", key, params, stop)
            for kind, params in CALLS.items()
        }
        try:
            time.sleep(3)
            shutil.copyfile(newer, source)
            start = time.perf_counter()
            print(portaria("refresh", "vtex", "--accept"))
            print(f"The refresh took {time.perf_counter() - start:.1f} s.")
            time.sleep(3)  # the server loads the new tools
        finally:
            stop.set()
    held = True
    for kind, caller in callers.items():
        report(kind, "before", [timing for timing in caller.result() if timing[1] < start])
        held &= report(kind, "refreshing", [timing for timing in caller.result() if timing[1] >= start])
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=Path, help="an archive of vtex/openapi-schemas")
    parser.add_argument("newer", type=Path, help="a later one")
    parser.add_argument("--stores", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Store) as upstream:
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        os.environ.update(
            PORTARIA_DATA_DIR=folder, PORTARIA_ALLOWED_NETWORKS="127.0.0.0/8", DATABASE_URL="", REDIS_URL=""
        )
        send_to = f"http://127.0.0.1:{upstream.server_port}"
        sys.exit(not measure(Path(folder), options.older, options.newer, options.stores, send_to))


if __name__ == "__main__":
    main()
