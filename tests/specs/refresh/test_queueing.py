import socket
import subprocess
import sys

from specs.models import ImportRun

ASK = "from specs.refresh.background import start_refresh; start_refresh(Api.objects.get(), actor='test')"


def test_a_refresh_that_redis_cannot_take_is_recorded_as_failed(world, child_processes, monkeypatch):
    world.add_api()
    with socket.socket() as silent:  # bound and not listening, so it refuses every connection
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("REDIS_URL", f"redis://127.0.0.1:{silent.getsockname()[1]}")
        subprocess.run([sys.executable, "-m", "gateway", "shell", "-c", ASK], check=True, capture_output=True)

    run = ImportRun.objects.get()
    assert run.status == ImportRun.Status.FAILED and "Redis cannot be reached" in run.cause
