"""Keeps read and write calls going through the embedded server while VTEX is refreshed and its changes accepted."""

import argparse
import shutil
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
from load.processes import Portaria
from load.requests import LEGACY, Request
from load.stores import vtex_stores

AMPLE = {"per_minute": 1_000_000, "per_day": 100_000_000}
LONGEST_PAUSE = 1.0  # seconds
# A write matters apart from a read: its log row needs the database, which the refresh is writing to.
CALLS = {
    "read": {"name": "vtex_get_order", "arguments": {"orderId": "1"}},
    "write": {"name": "vtex_start_handling_order", "arguments": {"orderId": "1"}},
}
Timing = tuple[float, float, bool]  # when a call began, when it ended, and whether it succeeded


class Upstream(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}")

    do_GET = do_POST = answer


def keep_calling(request: Request, stop: threading.Event) -> list[Timing]:
    timings = []
    with httpx.Client(trust_env=False) as client:
        while not stop.wait(0.02):
            began, succeeded = time.perf_counter(), False
            with suppress(httpx.TransportError, KeyError, ValueError):
                succeeded = not request.once(client)["isError"]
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
    source, portaria, stop = folder / "vtex.zip", Portaria(folder / "data"), threading.Event()
    shutil.copyfile(older, source)
    config = vtex_stores(source, stores, send_to, listing="direct", writes="allow", quota=AMPLE)
    keys = {"/t/store0/mcp": portaria.apply(config)["store0"]}
    with portaria.serving(), ThreadPoolExecutor() as threads:
        callers = {
            kind: threads.submit(keep_calling, Request(portaria.url, keys, "tools/call", params, LEGACY), stop)
            for kind, params in CALLS.items()
        }
        try:
            time.sleep(3)
            shutil.copyfile(newer, source)
            start = time.perf_counter()
            print(portaria.run("refresh", "vtex", "--accept").strip())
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
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        send_to = f"http://127.0.0.1:{upstream.server_port}"
        sys.exit(not measure(Path(folder), options.older, options.newer, options.stores, send_to))


if __name__ == "__main__":
    main()
