from celery import shared_task

from specs.refresh.runs import perform


@shared_task
def run_import(run_id: int) -> None:
    perform(run_id)
