"""The base serializers, base view and `operation` decorator of the management API."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import getdoc
from typing import Any, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import URLPattern, path
from django.utils.cache import add_never_cache_headers
from django_filters.filterset import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from common.api.errors import ErrorSerializer
from common.extension import EXTENSION
from common.suggestions import nearest

Values = dict[str, Any]
SerializerClass = type[serializers.Serializer[Any]]
LARGEST_ID = 2**63 - 1


class Strict(serializers.Serializer[Any]):
    """A serializer that refuses unknown fields. A misspelt `writes` must not pass for a change that was made."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):
            refuse_unknown(set(data), {name for name, field in self.fields.items() if not field.read_only})
        return super().to_internal_value(data)


class StrictModel(Strict, serializers.ModelSerializer[Any]):
    """A model serializer that refuses unknown fields."""


class Nothing(Strict):
    """The serializer of an operation that takes no body or no query."""


def texts(**options: Any) -> serializers.ListField:
    """Returns a field for a list of strings."""
    return serializers.ListField(child=serializers.CharField(), **options)


def refuse_unknown(given: set[str], known: set[str]) -> None:
    """Raises ValidationError for the given names that are not known, suggesting the nearest."""

    def advice(name: str) -> str:
        return f"This is not taken here. Use: {', '.join(nearest(name, known) or sorted(known)) or 'nothing'}."

    if unknown := sorted(given - known)[:20]:
        raise serializers.ValidationError({name[:100]: [advice(name[:100])] for name in unknown})


class Endpoint(viewsets.GenericViewSet[Any]):
    """A view made of `operation` methods. `queryset` only names the model, for the OpenAPI document."""

    ordering: tuple[str, ...] = ("-id",)
    filterset_class: type[FilterSet] | None = None

    @classmethod
    def at(cls, route: str, name: str, **methods: str) -> URLPattern:
        """Returns the URL pattern that maps each HTTP method to the name of an operation."""
        return path(route, cls.as_view({**methods}), name=name)

    @property
    def actor(self) -> User:
        return cast(User, self.request.user)  # the permission class has refused anonymous requests

    def finalize_response(self, request: Request, response: Response, *args: Any, **options: Any) -> Response:
        add_never_cache_headers(response)
        return super().finalize_response(request, response, *args, **options)


@dataclass(frozen=True)
class Need:
    """The permission that an operation needs, checked before input is read. Functions that make changes check again."""

    who: str
    is_met: Callable[[Any], bool]


STAFF = Need("any member of staff", lambda view: True)
SUPERUSER = Need("a superuser", lambda view: view.actor.is_superuser)


def operation(
    summary: str,
    needs: Need,
    *,
    takes: SerializerClass = Nothing,
    query: SerializerClass = Nothing,
    gives: SerializerClass | None = None,
    lists: SerializerClass | None = None,
    status: int = 200,
    **traits: Any,
) -> Callable[[Callable[..., Any]], Any]:
    """Returns a decorator that turns a method into a validated, documented API operation.

    The method's name is the operationId, and its docstring is the description.
    It gets the values that the serializer `takes` or `query` has checked. It returns what `gives`
    serializes, a queryset to filter and page through `lists`, or nothing. `traits` become `x-portaria`.
    """
    status = status if gives or lists else 204

    def decorate(method: Callable[..., Any]) -> Any:
        @wraps(method)
        def handle(view: Endpoint, request: Request, **_path: Any) -> Response:
            if "\0" in request.path:
                raise Http404
            if not needs.is_met(view):
                raise PermissionDenied(f"This takes {needs.who}.")
            filters = getattr(view.filterset_class, "base_filters", ())  # which its metaclass sets
            listing = {"cursor", "limit", *filters} if lists else set()
            refuse_unknown(set(request.query_params), listing | set(query().fields))
            asked = _checked(query, {k: v for k, v in request.query_params.items() if k not in listing}, view)
            values = asked | _checked(takes, request.data, view)
            result = method(view) if takes is Nothing and query is Nothing else method(view, values)
            if lists:
                rows = view.paginate_queryset(view.filter_queryset(result))
                return view.get_paginated_response(lists(rows, many=True, context={"view": view}).data)
            return Response(gives(result, context={"view": view}).data if gives else None, status)

        return extend_schema(
            operation_id=method.__name__,
            summary=summary,
            description=" ".join(f"{getdoc(method) or f'{summary}.'} For {needs.who}.".split()),
            request=None if takes is Nothing else takes,
            parameters=[] if query is Nothing else [query],
            responses={status: lists(many=True) if lists else gives, "default": ErrorSerializer},
            extensions={EXTENSION: traits} if traits else None,
        )(handle)

    return decorate


def _checked(kind: SerializerClass, data: object, view: Endpoint) -> Values:
    if not isinstance(data, dict):
        raise serializers.ValidationError("The body must be a JSON object.")
    serializer = kind(data=data, partial=view.request.method == "PATCH", context={"view": view})
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
