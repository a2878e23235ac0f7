"""The outbox of notices about requests."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Notice(models.Model):
    """One email or one post to the webhook. It is kept for a while once sent, as it marks the start of a burst."""

    topic = models.CharField(max_length=40)  # its store, and what kind of news it has
    reader = models.ForeignKey(  # null for the webhook
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    event = models.CharField(max_length=40)
    text = models.TextField()
    details = models.TextField(blank=True)
    path = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, null=True, db_index=True)  # null once sent or given up
    tries = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return self.text
