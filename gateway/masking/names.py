"""Tells from a field's name, and what its parent is about, whether it holds personal data.

The terms of a name are read as if each were nested in the one before, so `customer_address_street` means the same
as `customer.address.street`.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from gateway.masking.values import Scan
from gateway.masking.vocabulary import FIELD_ROLES, Term, terms_of


class Subject(StrEnum):
    """What the fields of an object are about. words.yaml describes each. Of a term's subjects, the first counts."""

    PERSON = auto()
    ACCOUNT = auto()
    ADDRESS = auto()
    DELIVERY = auto()
    CARD = auto()
    PAYMENT = auto()
    IDENTIFIER = auto()
    DOCUMENT = auto()
    BUSINESS = auto()
    PRODUCT = auto()
    RECORD = auto()
    COMPLAINTS = auto()
    UNKNOWN = auto()


class Hide(Enum):
    """The condition under which a field's whole text or number is hidden."""

    NEVER = auto()
    ALWAYS = auto()
    IF_CONTACT = auto()  # if it looks like an email address, or a phone or tax number
    IF_NAME = auto()  # if it looks like a person's name, and not their id
    BESIDE_ADDRESS = auto()


@dataclass(frozen=True, slots=True)
class Meaning:
    subject: Subject  # of the fields inside it
    hide: Hide = Hide.NEVER
    scan: Scan = Scan.TEXT  # for a value that is not hidden whole
    is_id: bool = False
    is_pair_name: bool = False
    is_pair_value: bool = False


_SUBJECTS = tuple(Subject)
_OWN_FIELDS = {
    Subject.PERSON: "of_person",
    Subject.ADDRESS: "of_address",
    Subject.CARD: "of_card",
    Subject.IDENTIFIER: "of_identifier",
}
_WITH_PERSONAL_IDS = {Subject.PERSON, Subject.ACCOUNT, Subject.CARD, Subject.IDENTIFIER, Subject.DOCUMENT}
_THINGS = {Subject.PRODUCT, Subject.RECORD}
_PARTS = {Subject.ADDRESS, Subject.IDENTIFIER, Subject.DOCUMENT}  # which a business has too
_HEADS = FIELD_ROLES | {"ids", "numbers", "facts"}


def meaning_of(name: str, parent: Subject, *, at_top: bool = False) -> Meaning:
    """Returns what a field holds. `at_top` is for a field of the reply itself, where that may be a list of records."""
    terms = terms_of(name)
    if "@" in name or (not any(terms) and any(map(str.isdigit, name))) or not terms:
        return Meaning(parent)  # a key that is an id: what is under it is one of the parent's records
    only = terms[0] if len(terms) == 1 else frozenset()
    if at_top and "lists" in only and parent in (Subject.PERSON, Subject.BUSINESS, Subject.ADDRESS, Subject.CARD):
        return Meaning(parent)
    terms = [term for term in terms if term != {"fillers"}] or terms
    # Portuguese and Spanish put the head first: `nomeCliente`.
    is_reversed = bool(terms[0] & _HEADS) and not terms[-1] & _HEADS
    *modifiers, head = terms[::-1] if is_reversed else terms
    owner = parent
    for term in modifiers:
        owner = _inside(term, owner)
    is_fact = any("facts" in term for term in terms)
    hide = Hide.NEVER if is_fact and "facts" in head else _hide(head, owner)
    is_unclear = is_reversed and "personal" not in head and (owner is Subject.PRODUCT or not all(modifiers))
    if hide is Hide.ALWAYS and (is_fact or is_unclear):
        hide = Hide.IF_CONTACT  # `phoneModel`, but also `telefoneRecado`
    if hide is Hide.IF_NAME and not all(modifiers):
        hide = Hide.NEVER  # `messageToCustomer`
    is_number = "numbers" in head and owner is not Subject.PAYMENT
    is_id = hide is Hide.NEVER and ("ids" in head or is_number)
    is_about_thing = bool(modifiers) and owner in _THINGS and ("facts" in head or "labels" in head)  # `orderGroup`
    return Meaning(
        subject=_inside(head, owner),
        hide=hide,
        scan=_scan(head, owner, is_id or is_about_thing),
        is_id=(is_id and not (is_number and (only or owner is Subject.DOCUMENT))) or hide is Hide.IF_NAME,
        is_pair_name="pair_names" in only,
        is_pair_value="pair_values" in only,
    )


def subject_of_route(path: str) -> Subject:
    """Returns what a route's records are about: `/customers/{id}` has a person, and `/customers/{id}/carts` not."""
    subject = Subject.UNKNOWN
    for segment in path.partition("?")[0].split("/"):
        if "{" not in segment:
            subject = meaning_of(segment, subject).subject
    return subject


def may_list(path: str) -> bool:
    """Tells whether a route may list its subject. `/carts/{id}/customer` does not: it answers with a cart."""
    before, _, last = path.partition("?")[0].rstrip("/").rpartition("/")
    return "{" not in before or last.endswith("s") or terms_of(last) == [{"fillers"}]


def _inside(term: Term, outer: Subject) -> Subject:
    subject = next((subject for subject in _SUBJECTS if subject in term), None)
    if subject is None:
        return outer if term & FIELD_ROLES or "fillers" in term or "numbers" in term else Subject.UNKNOWN
    if outer is Subject.BUSINESS and subject in _PARTS:
        return outer
    if outer is Subject.PERSON and subject is Subject.DOCUMENT:
        return Subject.IDENTIFIER
    return outer if outer is Subject.PERSON and "fillers" in term else subject


def _hide(head: Term, owner: Subject) -> Hide:
    if "personal" in head or _OWN_FIELDS.get(owner) in head:
        return Hide.ALWAYS
    if owner is Subject.BUSINESS:
        return Hide.NEVER
    if "contact" in head or ("identifying" in head and owner is not Subject.PRODUCT):
        return Hide.ALWAYS
    if "doubtful" in head:
        return Hide.ALWAYS if owner in (Subject.PERSON, Subject.ADDRESS) else Hide.IF_CONTACT
    if "locating" in head and owner is Subject.ADDRESS:
        return Hide.ALWAYS
    if "locating" in head or (owner is Subject.DELIVERY and "of_address" in head and "ids" not in head):
        return Hide.BESIDE_ADDRESS
    return Hide.IF_NAME if Subject.PERSON in head and owner is not Subject.PRODUCT else Hide.NEVER


def _scan(head: Term, owner: Subject, is_id: bool) -> Scan:
    if owner is Subject.BUSINESS and Subject.PERSON not in head:
        return Scan.ID if is_id else Scan.BUSINESS
    if is_id:
        return Scan.PERSON if owner in _WITH_PERSONAL_IDS else Scan.ID
    if head & _WITH_PERSONAL_IDS or (owner is Subject.DOCUMENT and "of_identifier" in head):
        return Scan.PERSON
    return Scan.ID if head & _THINGS or (owner is Subject.PRODUCT and "labels" in head) else Scan.TEXT
