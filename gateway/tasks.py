from gateway import jobs
from gateway.celery import app


@app.task
def nightly() -> None:
    jobs.nightly()


@app.task
def tidy() -> None:
    jobs.tidy()
