"""Scheduled jobs, and the timer that runs them without Celery."""
