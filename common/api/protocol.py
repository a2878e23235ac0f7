"""How the management API reads, writes and rations requests."""

from typing import Any

import msgspec
from django.conf import settings
from rest_framework import exceptions, negotiation, parsers, renderers, throttling

from common.json import dump_json


class TooLarge(exceptions.APIException):
    status_code = 413


class JsonParser(parsers.BaseParser):
    """Unlike the standard library's, it refuses half a surrogate pair, which no database can store."""

    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        content = stream.read(settings.LIMITS.request_bytes + 1)
        if len(content) > settings.LIMITS.request_bytes:
            raise TooLarge(f"The request is larger than the limit of {settings.LIMITS.describe('request_bytes')}.")
        try:
            return msgspec.json.decode(content)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None


class JsonRenderer(renderers.JSONRenderer):
    """Keeps every digit of the numbers in a held write."""

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else dump_json(data)


class AlwaysJson(negotiation.DefaultContentNegotiation):
    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class PersonThrottle(throttling.UserRateThrottle):
    """By person, so that making more tokens gains nothing."""

    def get_rate(self) -> str:
        return f"{settings.API_PER_MINUTE}/minute"
