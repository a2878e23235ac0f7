"""Masks values as the reply of a made-up operation."""

import copy

from gateway.masking import Masker, SecretMask
from specs.compiler.operation import Operation, Route, Server

CPF, DOTTED_CPF = "39053344705", "390.533.447-05"
CNPJ, DOTTED_CNPJ = "11222333000181", "11.222.333/0001-81"
CARD, EMAIL = "4111111111111111", "ana.lima@example.test"


def operation(path="/things", **fields):
    return Operation(
        route=Route(document="shop", method="GET", path=path),
        **dict.fromkeys(["title", "description", "area", "accept"], ""),
        server=Server(),
        path=path,
        advertised={},
        **{"schema": {}, "risk": "read"} | {name: tuple(v) if type(v) is list else v for name, v in fields.items()},
    )


def masker(path="/things", *, hides=True, secrets=(), **fields):
    return Masker(1, SecretMask(secrets), (operation(path, **fields),), hides)


def masked(value, path="/things", **options):
    return masker(path, **options).value(copy.deepcopy(value), [])


def nested(path, value):
    for name in reversed(path.split(".")):
        value = {name: value}
    return value
