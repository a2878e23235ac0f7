"""Reads which credentials an operation takes."""

from typing import Any
from urllib.parse import urljoin

import msgspec

from common.errors import SpecError
from specs.compiler.documents import Document, mapping, sequence
from specs.compiler.operation import Scheme
from specs.compiler.packs import Pack
from specs.compiler.swagger import upgrade_scheme


def read_schemes(document: Document, pack: Pack) -> dict[str, Scheme]:
    """Returns the document's security schemes that we can send, by name."""
    declared = document.section("securityDefinitions") or document.section("components", "securitySchemes")
    schemes = {}
    for name, raw in (pack.schemes | declared).items():
        try:
            if scheme := _scheme(name, upgrade_scheme(document.follow(raw))):
                schemes[name] = scheme
        except SpecError:
            continue  # reported with each operation that asks for it
    return schemes


def read_security(
    requirements: Any, schemes: dict[str, Scheme], server_url: str, repairs: list[str]
) -> tuple[tuple[Scheme, ...], ...]:
    whole, partial = list[tuple[Scheme, ...]](), list[tuple[Scheme, ...]]()
    for requirement in map(mapping, sequence(requirements)):
        known = tuple(
            _use(schemes[name], scopes, server_url) for name, scopes in requirement.items() if name in schemes
        )
        if unknown := [name for name in requirement if name not in schemes]:
            repairs.append(f"the security scheme {unknown[0]} is undefined or unsupported, so it is not sent")
        (partial if unknown else whole).append(known)
    alternatives = whole or [known for known in partial if known]
    return tuple(sorted(dict.fromkeys(alternatives), key=lambda alternative: not alternative))


def _use(scheme: Scheme, scopes: Any, server_url: str) -> Scheme:
    if not scheme.token_url:
        return scheme
    token_url = urljoin(server_url + "/", scheme.token_url)
    return msgspec.structs.replace(scheme, token_url=token_url, scopes=tuple(sorted(map(str, sequence(scopes)))))


def _scheme(name: str, raw: dict[str, Any]) -> Scheme | None:
    match str(raw.get("type")).lower(), str(raw.get("scheme")).lower():
        case "apikey", _ if raw.get("in") in ("header", "query", "cookie") and isinstance(raw.get("name"), str):
            return Scheme(name=name, kind="key", location=raw["in"], parameter=raw["name"])
        case "http", "basic":
            return Scheme(name=name, kind="basic")
        case ("http", "bearer") | ("openidconnect", _):
            return Scheme(name=name, kind="bearer")
        case "oauth2", _:
            token_url = mapping(mapping(raw.get("flows")).get("clientCredentials")).get("tokenUrl")
            if token_url:
                return Scheme(name=name, kind="oauth2", token_url=str(token_url))
            return Scheme(name=name, kind="bearer")
    return None
