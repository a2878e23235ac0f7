"""Adds to the OpenAPI document what drf-spectacular cannot infer from the endpoints."""

from collections.abc import Iterable
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction
from rest_framework.serializers import Serializer

_PATH_VALUES = {"tenant": "The store's slug.", "api": "The API's slug.", "tool": "The tool's name."}


class StrictSchema(AutoSchema):
    # The base class is called by name, as mypy's `untyped_calls_exclude` does not see through `super()`.

    def _map_basic_serializer(self, serializer: Serializer[Any], direction: Direction) -> dict[str, Any]:
        schema: dict[str, Any] = AutoSchema._map_basic_serializer(self, serializer, direction)
        return schema | {"additionalProperties": False} if direction == "request" else schema

    def _resolve_path_parameters(self, variables: Iterable[str]) -> list[dict[str, Any]]:
        parameters = AutoSchema._resolve_path_parameters(self, variables)
        return [
            each | {"description": text} if (text := _PATH_VALUES.get(each["name"])) else each for each in parameters
        ]


class StaffTokenScheme(OpenApiAuthenticationExtension):
    target_class = "tenants.api.authentication.StaffTokenAuthentication"
    name = "token"
    priority = 1  # over the extension for its base class

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A staff token, which starts with `prs_`."}
