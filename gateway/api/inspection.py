"""What drf-spectacular cannot work out from the endpoints by itself."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

_PATH_VALUES = {"tenant": "The store's slug.", "api": "The API's slug.", "tool": "The tool's name."}


class StrictSchema(AutoSchema):
    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        return schema | {"additionalProperties": False} if direction == "request" else schema

    def _resolve_path_parameters(self, variables: Any) -> Any:
        parameters = super()._resolve_path_parameters(variables)
        return [
            each | {"description": text} if (text := _PATH_VALUES.get(each["name"])) else each for each in parameters
        ]


class StaffTokenScheme(OpenApiAuthenticationExtension):
    target_class = "tenants.api.authentication.StaffTokenAuthentication"
    name = "token"
    priority = 1  # over the extension for its base class

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A staff token, which starts with `prs_`."}
