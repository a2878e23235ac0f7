"""Times `portaria apply` on a source, with its peak memory, and `portaria serve` until it is ready on the result."""

import argparse
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

PORTARIA = [sys.executable, "-m", "gateway"]
TARGETS = {"apply, s": 10, "apply, peak MB": 500, "serve ready, s": 5}
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def configuration(source: Path) -> str:
    connection = {"variables": {"accountName": "sample"}, "credentials": {"appKey": "sample", "appToken": "sample"}}
    return json.dumps(
        {
            "apis": {"vtex": {"pack": "vtex", "source": str(source.resolve())}},
            "tenants": {"sample": {"enable": ["*"], "connections": {"vtex": connection}}},
        }
    )


def time_apply(file: Path, environment: dict[str, str]) -> tuple[float, float]:
    began = time.perf_counter()
    child = os.posix_spawn(sys.executable, [*PORTARIA, "apply", str(file)], environment)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit("The import failed.")
    return time.perf_counter() - began, usage.ru_maxrss * RSS_UNIT / 2**20


def time_serve(environment: dict[str, str]) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*PORTARIA, "serve", "--port", str(port)]
    with httpx.Client(timeout=60, trust_env=False) as client:
        began = time.perf_counter()
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None:
                    with suppress(httpx.TransportError):
                        if client.get(f"http://127.0.0.1:{port}/readyz").is_success:
                            return time.perf_counter() - began
                    time.sleep(0.02)
            finally:
                server.terminate()
    sys.exit("The server did not start.")


def measure(source: Path) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PORTARIA_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        file = Path(folder, "portaria.json")
        file.write_text(configuration(source))
        return *time_apply(file, environment), time_serve(environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a copy of the vtex/openapi-schemas archive")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    runs = [measure(options.source) for _ in range(options.runs)]
    missed = False
    for (name, target), values in zip(TARGETS.items(), zip(*runs, strict=True), strict=True):
        median = statistics.median(values)
        missed |= median >= target
        print(f"{name:<16} median {median:6.1f}  range {min(values):.1f} to {max(values):.1f}  target under {target}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
