from gateway.celery import app
from gateway.schedule import jobs


@app.task
def nightly() -> None:
    jobs.nightly()


@app.task
def tidy() -> None:
    jobs.tidy()
