"""Cursor pagination for lists. It counts no rows, and rows added meanwhile shift no page."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.core.exceptions import ValidationError
from rest_framework import exceptions, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from common.errors import ConfigError


class Pages(pagination.CursorPagination):
    page_size, max_page_size, page_size_query_param = 50, 200, "limit"
    cursor_query_description = "The `next_cursor` of the page before."
    page_size_query_description = f"Rows in a page: {page_size} unless given, {max_page_size} at most."

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return tuple(view.ordering)

    def get_page_size(self, request: Request) -> int:
        limit = serializers.IntegerField(min_value=1, max_value=self.max_page_size)
        try:
            return int(limit.run_validation(request.query_params.get("limit", self.page_size)))
        except exceptions.ValidationError as error:
            raise ConfigError(next(iter(error.detail)), field="limit") from None

    def decode_cursor(self, request: Request) -> pagination.Cursor | None:
        cursor = super().decode_cursor(request)
        if cursor and "\0" in str(cursor.position):
            raise exceptions.NotFound
        return cursor

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (exceptions.NotFound, ValidationError, ValueError, OverflowError):
            raise ConfigError("Give the `next_cursor` of a page of this list.", field="cursor") from None

    def get_paginated_response(self, data: Any) -> Response:
        link = self.get_next_link()
        cursor = link and parse_qs(urlsplit(link).query)["cursor"][0]
        return Response({"next": link, "next_cursor": cursor, "results": data})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        properties = {
            "next": {"type": ["string", "null"], "description": "The URL of the next page. Null on the last."},
            "next_cursor": {"type": ["string", "null"]},
            "results": schema,
        }
        return {"type": "object", "required": list(properties), "properties": properties}
