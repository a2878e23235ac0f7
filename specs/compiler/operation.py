"""What the compiler produces. An `Operation` is stored, as JSON, in each version of a tool."""

from typing import Any, Literal

import msgspec

from specs.compiler.pacing import Pace
from specs.compiler.paging import Paging

Schema = dict[str, Any]
Risk = Literal["read", "write", "destructive"]
RISKS: tuple[Risk, ...] = ("read", "write", "destructive")  # least to most dangerous
Location = Literal["path", "query", "header", "cookie"]
LOCATIONS: tuple[Location, ...] = ("path", "query", "header", "cookie")  # the order in which they keep a shared name
MoneyUnit = Literal["cents", "units"]
BodyKind = Literal["json", "form", "multipart", "text", "binary"]


class Record(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    pass


class Route(Record, frozen=True, kw_only=True):
    """Where a source puts an operation: the file's base name, and the path before any overlay."""

    document: str
    method: str
    path: str

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Style(Record, frozen=True, kw_only=True):
    """How a parameter or form field is written. A `media_type` takes the place of a style."""

    style: str = ""
    explode: bool = False
    allow_reserved: bool = False
    media_type: str = ""


class Parameter(Record, frozen=True, kw_only=True):
    name: str  # as it goes on the wire
    location: Location
    style: Style
    argument: str = ""  # empty where the connection supplies the value
    variable: str = ""  # the connection's variable that does so
    spans: bool = False  # a path value that may hold slashes


class Body(Record, frozen=True, kw_only=True):
    media_type: str
    kind: BodyKind
    required: bool = False
    argument: str = ""  # holds the whole body; empty where `fields` do
    fields: dict[str, str] = {}  # argument -> field
    rules: Schema = {}  # what the fields must satisfy together, once any is given
    encoding: dict[str, Style] = {}
    files: tuple[str, ...] = ()  # multipart fields given as base64
    other_types: tuple[str, ...] = ()  # media types and ranges that a binary body may name in a data URL


class Server(Record, frozen=True, kw_only=True):
    url: str = ""  # a template; just a path, or empty, where the document names no host
    defaults: dict[str, str] = {}
    choices: dict[str, tuple[str, ...]] = {}


class Scheme(Record, frozen=True, kw_only=True):
    """One credential that a request carries."""

    name: str
    kind: Literal["key", "basic", "bearer", "oauth2"]
    location: Location = "header"
    parameter: str = "Authorization"
    token_url: str = ""  # for OAuth2 client credentials
    scopes: tuple[str, ...] = ()


class Implied(Record, frozen=True, kw_only=True):
    """Values that must go with others, or the upstream would undo the write."""

    when: dict[str, Any]
    set: dict[str, Any]


class Merge(Record, frozen=True, kw_only=True):
    """How a write that replaces a record is merged with the stored one."""

    read: str = ""  # METHOD PATH of the read; by default a GET of the write's own path
    within: str = ""  # the field of the read's reply that holds the record, or the list that does
    find: tuple[str, ...] = ()  # the write's values that pick the record out of that list
    fields: dict[str, str] = {}  # the write's name -> the read's; where given, the record is only these
    creates: bool = False  # whether a missing record is created
    omit: tuple[str, ...] = ()  # fields of the stored record that the write must not be sent
    choose: int = 0  # how many of `among` are sent
    among: tuple[str, ...] = ()  # fields that depend on each other, in the order in which stored ones are kept
    also: tuple[Implied, ...] = ()
    entry_key: tuple[str, ...] = ()  # where the record is a list: the fields that identify an entry
    keeps_entries: bool = False  # whether the upstream keeps the entries that it is not sent
    remove_by: str = ""  # METHOD PATH of the merged write that replaces the whole record, and so can remove an entry
    if_match: bool | None = None  # by default, where the read and the write have one URL


class RecordKey(Record, frozen=True, kw_only=True):
    """Which record a write sets. Both templates name the write's parameters and body fields."""

    key: str
    part: str = ""  # where the write's body sits in the record, as a path with slashes
    any_case: bool = False


class DestructiveField(Record, frozen=True, kw_only=True):
    """A field that makes an ordinary write destructive when the write changes it."""

    field: str  # its path from the body's root, or a parameter's name
    harmless: tuple[Any, ...] = ()  # new values that leave the write ordinary


class Operation(Record, frozen=True, kw_only=True):
    route: Route
    operation_id: str = ""
    name_hint: str = ""
    title: str
    description: str
    area: str
    tag: str = ""
    deprecated: bool = False
    links: tuple[str, ...] = ()  # hosts that the description linked to before its markup was removed
    permissions: tuple[str, ...] = ()  # upstream permissions, any one of which will do

    server: Server
    path: str  # the template that is sent, which may end in a fixed query
    parameters: tuple[Parameter, ...] = ()
    body: Body | None = None
    accept: str
    security: tuple[tuple[Scheme, ...], ...] = ()  # alternatives, best first; an empty one needs nothing

    schema: Schema  # the flat arguments in full, with `$defs`
    advertised: Schema  # the same, inlined and pruned for clients
    awkward: tuple[Literal["upload", "binary", "deep"], ...] = ()

    risk: Risk
    restricted: bool = False
    idempotent: bool | None = None
    open_world: bool | None = None
    secret_fields: tuple[str, ...] = ()
    personal_fields: tuple[str, ...] = ()
    public_fields: tuple[str, ...] = ()  # exempt from the masking of personal data
    destructive_fields: tuple[DestructiveField, ...] = ()
    paging: Paging | None = None
    paging_headers: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()  # the pack's starter tool sets that hold it
    merge: Merge | None = None
    record: RecordKey | None = None
    money: dict[str, MoneyUnit] = {}  # by the field's path, as in `destructive_fields`
    paces: tuple[Pace, ...] = ()
    fails_when: str = ""  # JMESPath over a 2xx reply, true if the call failed

    @property
    def usable_merge(self) -> Merge | None:
        """`merge`, where the operation can use it."""
        body, merge = self.body, self.merge
        if merge is None or body is None or self.risk == "read" or body.kind not in ("json", "form"):
            return None
        # A list is given whole and merged by its entries' key; an object is given and merged field by field.
        return merge if bool(body.argument) == bool(merge.entry_key) else None


class ReportLine(Record, frozen=True, kw_only=True):
    status: Literal["imported", "repaired", "skipped", "note"]
    document: str
    place: str = ""
    reason: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.status, self.document, self.place, self.reason]))


encode = msgspec.json.Encoder().encode
decode_operation = msgspec.json.Decoder(Operation).decode
