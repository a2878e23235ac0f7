"""Times `portaria apply` on a source, with its peak memory, and `portaria serve` until it is ready on the result."""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
from load.processes import PORTARIA, free_port, started
from load.stores import vtex_stores

TARGETS = {"apply, s": 10, "apply, peak MB": 500, "serve ready, s": 5}
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def time_apply(file: Path, environment: dict[str, str]) -> tuple[float, float]:
    began = time.perf_counter()
    child = os.posix_spawn(sys.executable, [*PORTARIA, "apply", str(file)], environment)
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit("The import failed.")
    return time.perf_counter() - began, usage.ru_maxrss * RSS_UNIT / 2**20


def time_serve(environment: dict[str, str]) -> float:
    port = free_port()
    with httpx.Client(timeout=60, trust_env=False) as client:
        began = time.perf_counter()
        with started([*PORTARIA, "serve", "--port", port], port, env=environment):
            client.get(f"http://127.0.0.1:{port}/readyz").raise_for_status()
            return time.perf_counter() - began


def measure(source: Path) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PORTARIA_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        file = Path(folder, "portaria.json")
        file.write_text(json.dumps(vtex_stores(source)))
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
