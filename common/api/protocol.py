"""The management API's JSON parser, renderer and rate limit."""

from typing import IO, Any

import msgspec
from django.conf import settings
from rest_framework import exceptions, negotiation, parsers, renderers, throttling

from common.json import dump_json


class TooLarge(exceptions.APIException):
    status_code = 413


class JsonParser(parsers.BaseParser):
    """Parses a JSON body of bounded size. It refuses half a surrogate pair, which no database can store."""

    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: object = None) -> Any:
        content = stream.read(settings.LIMITS.request_bytes + 1)
        if len(content) > settings.LIMITS.request_bytes:
            raise TooLarge(f"The request is larger than the limit of {settings.LIMITS.describe('request_bytes')}.")
        try:
            return msgspec.json.decode(content)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None


class JsonRenderer(renderers.JSONRenderer):
    """Renders JSON with every digit of each number, as a held write needs."""

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: object = None) -> bytes:
        return b"" if data is None else dump_json(data)


class AlwaysJson(negotiation.DefaultContentNegotiation):
    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> tuple[Any, str]:
        return renderers[0], renderers[0].media_type


class PersonThrottle(throttling.UserRateThrottle):
    """Limits requests by person, so that making more tokens gains nothing."""

    def get_rate(self) -> str:
        return f"{settings.API_PER_MINUTE}/minute"
