"""Checks a call's arguments and works out its request, before anything is counted or sent."""

import hashlib
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import msgspec

from common.errors import ArgumentError
from gateway.calls.body_fields import cleared_fields
from gateway.calls.changes import FieldChange, Path
from gateway.calls.results.answers import Audience
from gateway.calls.results.selecting import Selection, parse_selection
from gateway.calls.routes import operations_reached
from gateway.masking import Masker, real_arguments, secret_mask
from gateway.snapshots.store import Offer, Snapshot
from specs.compiler.operation import Operation, Risk
from specs.compiler.values import convert
from specs.wire.replies import dump_json
from specs.wire.request import NO_BODY, Prepared, body_of, prepare

LEFT_OUT: tuple[Any, ...] = (None, "", "null", [])
load_arguments = msgspec.json.Decoder(float_hook=Decimal).decode  # of a stored call, with every digit


@dataclass(slots=True)
class Plan:
    tenant: Snapshot
    offer: Offer
    arguments: dict[str, Any]  # checked, and without the gateway's own
    body: Any
    prepared: Prepared
    operations: list[Operation]  # its own, and those whose masks apply to its data too
    selection: Selection | None = None
    preview: bool = False
    clear: dict[Path, Any] = field(default_factory=dict)  # what each cleared field becomes
    changes: list[FieldChange] | None = None  # once a merged update has read its record
    creates: bool = False
    risky_fields: list[str] = field(default_factory=list)  # those that make an ordinary write destructive
    notes: list[str] = field(default_factory=list)

    @property
    def operation(self) -> Operation:
        return self.offer.tool.operation

    @property
    def risk(self) -> Risk:
        return "destructive" if self.risky_fields else self.operation.risk

    def audience(self) -> Audience:
        """Make it after the call, so that it masks a token that the call itself fetched."""
        secrets = secret_mask(tuple(self.offer.api.upstream.secrets))
        hides_personal_data = not self.tenant.shows_personal_data
        return Audience(
            masker=Masker(self.tenant.id, secrets, tuple(self.operations), hides_personal_data, self.arguments),
            paging_headers=(*self.operation.paging_headers, *self.offer.api.catalog.pack.paging_headers),
            characters=self.tenant.result_characters,
            selection=self.selection,
            arguments=self.arguments,
        )

    def value_named(self, name: str) -> Any:
        """Returns the value of the parameter or body field that has this name on the wire, or None."""
        operation = self.operation
        arguments = [parameter.argument for parameter in operation.parameters if parameter.name == name]
        arguments += (
            [argument for argument, wire in operation.body.fields.items() if wire == name] if operation.body else []
        )
        return next((self.arguments[each] for each in arguments if self.arguments.get(each) is not None), None)

    def as_given(self) -> dict[str, Any]:
        """The arguments that make this plan again."""
        return self.arguments | ({"_clear": [".".join(path) for path in self.clear]} if self.clear else {})

    def digest(self, *, with_credentials: bool, merged: bool = True) -> str:
        """A digest of where the call goes and what the caller gives it. It does not depend on a stored record.

        Other credentials may be another account's, so an approval covers them. An undo checks the record
        itself, and outlives a renewed token. `merged` is false for a request that was held before its tool gained a
        merge, which only makes it safer.
        """
        arguments = load_arguments(dump_json(self.arguments))  # storing them respells numbers, such as 1e-7
        request = prepare(self.operation, arguments, self.offer.api.upstream.access.variables, NO_BODY)
        address, given = self.offer.target.address, body_of(self.operation, arguments)
        parts = [
            [request.method, address.origin, address.replaced_host, address.path, request.path, request.query],
            {name: value for name, value in request.headers.items() if name not in ("Content-Type", "Accept")},
            [
                request.cookies,
                None if given is NO_BODY else given,
                sorted(self.clear),
                merged and bool(self.operation.usable_merge),
            ],
            dict(self.offer.api.upstream.access.credentials) if with_credentials else None,
        ]
        return hashlib.sha256(_canonical(parts)).hexdigest()

    def send_instead(self, body: Any, etag: str) -> None:
        """Replaces the request's body, to be written only over the version that `etag` names, if it names one."""
        self.body = load_arguments(dump_json(body))  # a reply keeps digits in a type that a request does not take
        self.prepared = prepare(self.operation, self.arguments, self.offer.api.upstream.access.variables, self.body)
        if etag and "if-match" not in map(str.lower, self.prepared.headers):
            self.prepared.headers["If-Match"] = etag


def make_plan(tenant: Snapshot, offer: Offer, arguments: dict[str, Any]) -> Plan:
    """Raises ArgumentError."""
    operation, arguments = offer.tool.operation, dict(arguments)
    select, preview, clear = (arguments.pop(name, None) for name in ("_select", "_preview", "_clear"))
    if operation.usable_merge:
        arguments = {name: value for name, value in arguments.items() if value is not None}
    checked = offer.tool.checker.check(
        real_arguments(arguments, tenant.id, operation), partial=bool(operation.usable_merge)
    )
    body = body_of(operation, checked)
    prepared = prepare(operation, checked, offer.api.upstream.access.variables, body)
    plan = Plan(tenant, offer, checked, body, prepared, [operation, *operations_reached(offer, prepared)])
    if select not in LEFT_OUT:
        if operation.risk != "read":
            raise ArgumentError("_select: only a read takes it")
        plan.selection = parse_selection(select)
    if preview not in LEFT_OUT:
        plan.preview = _is_preview(preview, operation)
    if clear not in LEFT_OUT:
        plan.clear = cleared_fields(offer.tool, convert(clear, ["array"]), checked)
    return plan


def _canonical(value: Any) -> bytes:
    def ordered(node: Any) -> Any:
        if isinstance(node, dict):
            return {name: ordered(node[name]) for name in sorted(node)}
        return [ordered(item) for item in node] if isinstance(node, list) else node

    return dump_json(ordered(value))


def _is_preview(value: Any, operation: Operation) -> bool:
    if not isinstance(value := convert(value, ["boolean"]), bool):
        raise ArgumentError("_preview: give true or false")
    if value and operation.risk == "read":
        raise ArgumentError("_preview: only a write takes it; this tool changes nothing")
    return value
