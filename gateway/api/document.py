"""The OpenAPI document and its browsable page. They are the same for every server, so they need no token."""

from functools import cache
from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularSwaggerView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.api.protocol import JsonRenderer
from common.json import load_json


@cache
def document() -> dict[str, Any]:
    with translation.override("en"):  # tools must not change with the language of whoever asked first
        rendered = OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})
    parsed: dict[str, Any] = load_json(rendered)
    return parsed


class Public(APIView):
    authentication_classes = ()
    permission_classes = ()
    throttle_classes = ()
    schema = None


class Document(Public):
    def get(self, request: Request) -> Response:
        return Response(document() | {"servers": [{"url": request.build_absolute_uri("/").rstrip("/")}]})


class Reference(Public, SpectacularSwaggerView):
    url_name = "api:document"

    def handle_exception(self, error: Exception) -> Response:
        self.request.accepted_renderer, self.request.accepted_media_type = JsonRenderer(), JsonRenderer.media_type
        return super().handle_exception(error)
