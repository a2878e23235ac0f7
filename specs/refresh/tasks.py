"""The Celery task that carries out an import."""

from celery import shared_task

from specs.refresh.runs import perform


@shared_task(name="specs.tasks.run_import")  # queued messages hold this name
def run_import(run_id: int) -> None:
    perform(run_id)
