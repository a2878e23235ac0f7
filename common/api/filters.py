"""Filters for ids and times, bounded to what every database accepts."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django_filters import filters
from drf_spectacular.utils import extend_schema_field

from common.api.base import LARGEST_ID


@extend_schema_field(int)
class IdFilter(filters.NumberFilter):
    field_class: Any = forms.IntegerField

    def __init__(self, field_name: str, **options: Any) -> None:
        super().__init__(field_name, min_value=1, max_value=LARGEST_ID, **options)  # type: ignore[no-untyped-call]


def time_filter(field_name: str, lookup: str, help_text: str) -> filters.IsoDateTimeFilter:
    bounds = [MinValueValidator(datetime(1970, 1, 1, tzinfo=UTC)), MaxValueValidator(datetime(9999, 1, 1, tzinfo=UTC))]
    return filters.IsoDateTimeFilter(field_name, lookup, validators=bounds, help_text=help_text)
