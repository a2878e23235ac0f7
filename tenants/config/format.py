"""The shape of a configuration file. What a file does not mention is absent from `model_fields_set`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from django.conf import settings

from specs.compiler.parsing import Strict, parse, validate
from specs.errors import ConfigError

_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_]\w*)\}")


def _digits_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


Text = Annotated[str, pydantic.BeforeValidator(_digits_as_text)]


class Section(Strict):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _empty_is_a_mapping(cls, value: Any) -> Any:
        return {} if value is None else value

    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}


class ApiConfig(Section):
    pack: str = ""
    source: str = ""
    overlay: str | dict[str, Any] | None = None
    hosts: list[str] = []


class ToolSetConfig(Section):
    description: str = ""
    include: list[str] = []
    exclude: list[str] = []


class QuotaConfig(Section):
    per_minute: int = 0
    per_day: int = 0
    concurrent: int = 0


class ConnectionConfig(Section):
    variables: dict[str, Text | None] = {}
    credentials: dict[str, Text | dict[str, Text] | None] = {}
    paced: bool = True
    send_to: str | None = None
    base_url: str | None = None


class TenantConfig(Section):
    name: Text = ""
    status: Literal["active", "suspended"] = "active"
    toolsets: list[str] = []
    enable: list[str] = []
    disable: list[str] = []
    pinned: list[str] = []
    listing: Literal["auto", "direct", "search"] = "auto"
    writes: Literal["deny", "approve", "approve-destructive", "allow"] = "deny"
    personal_data: Literal["mask", "show"] = "mask"
    result_characters: int = 0
    time_zone: str = ""
    currency: str = ""
    quota: QuotaConfig = QuotaConfig()
    connections: dict[str, ConnectionConfig] = {}


class Config(Section):
    apis: dict[str, ApiConfig] = {}
    toolsets: dict[str, ToolSetConfig] = {}
    tenants: dict[str, TenantConfig] = {}


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}.") from None


def read_config(path: Path) -> Config:
    content = parse(read_file(path), path.name, settings.LIMITS)
    return validate(Config, _with_environment(content, path.name, ()), path.name)


def escape(text: str) -> str:
    """`text` as a file must hold it to be read back the same."""
    return _VARIABLE.sub(lambda found: found[0] if found[1] else f"${found[0]}", text)


def _with_environment(value: Any, file: str, place: tuple[str, ...]) -> Any:
    if isinstance(value, dict):
        return {key: _with_environment(item, file, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_environment(item, file, place) for item in value]

    def substitute(found: re.Match[str]) -> str:
        if found[1]:
            return found[0][1:]
        if found[2] not in os.environ:
            raise ConfigError(f"{file}: {'.'.join(place)}: the environment variable {found[2]} is not set.")
        return os.environ[found[2]]

    return _VARIABLE.sub(substitute, value) if isinstance(value, str) else value
