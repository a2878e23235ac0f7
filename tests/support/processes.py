"""Finds programs and ports, and runs a child process for the length of a block."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest


def program(*names):
    """The path of the first that is installed. With none, the test is skipped or, in CI, fails."""
    # Debian keeps PostgreSQL's programs off PATH, in a folder for each version.
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    search_path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    for name in names:
        if path := shutil.which(name, path=search_path):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {names[0]}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
