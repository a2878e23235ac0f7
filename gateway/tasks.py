"""The Celery tasks. Brokers and schedules store their names, so this module must not move."""

from gateway.approvals.background import run_turn
from gateway.celery import app
from gateway.schedule import jobs


@app.task
def nightly() -> None:
    jobs.nightly()


@app.task
def tidy() -> None:
    jobs.tidy()


@app.task
def run_change_set(approval_id: int, failures: int = 0) -> None:
    run_turn(approval_id, failures)
