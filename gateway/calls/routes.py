"""Keeps a call's path values from leading to another tool's route."""

from gateway.serving.snapshots import Offer
from specs.compiler.operation import RISKS, Operation
from specs.errors import ArgumentError
from specs.wire.request import Prepared


def operations_reached(offer: Offer, prepared: Prepared) -> list[Operation]:
    if offer.api.catalog.climbs_to_another(offer.tool, prepared.path):
        raise ArgumentError("path: with their `..`, these arguments lead to another operation.")
    others = offer.api.catalog.specialisations(offer.tool, prepared.path)
    for other in others:
        riskier = RISKS.index(other.operation.risk) > RISKS.index(offer.tool.operation.risk)
        if riskier or other.operation.restricted or other.name in offer.api.disabled:
            advice = f" Use {other.name}." if other.name in offer.api.offered else ""
            raise ArgumentError(f"path: these arguments spell the route of another operation.{advice}")
    return [other.operation for other in others]
