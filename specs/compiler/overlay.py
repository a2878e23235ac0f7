"""Applies an OpenAPI Overlay to documents."""

from collections.abc import Iterator, MutableMapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, cast

import jsonpath
import pydantic

from common.errors import SpecError
from common.json import dump_json
from common.limits import Limits
from specs.compiler.documents import Document
from specs.compiler.operation import ReportLine
from specs.compiler.parsing import clone, parse, validate

_SHARE_OF_SOURCE = 100
OneOrMore = Annotated[list[str], pydantic.BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


def matches_document(globs: list[str], name: str) -> bool:
    return not globs or any(fnmatchcase(name, glob) for glob in globs)


class _Action(pydantic.BaseModel, extra="allow"):
    target: str
    description: str = ""
    update: Any = None
    copy_from: str | None = pydantic.Field(None, alias="copy")
    remove: bool = False
    documents: OneOrMore = pydantic.Field([], alias="x-document")

    @pydantic.field_validator("target", "copy_from")
    @classmethod
    def _is_jsonpath(cls, expression: str) -> str:
        try:
            jsonpath.compile(expression)
        except jsonpath.JSONPathError as error:
            raise ValueError(f"not a JSONPath expression: {error.message}") from None
        return expression

    @pydantic.model_validator(mode="after")
    def _does_something(self) -> "_Action":
        if unknown := [key for key in self.model_extra or {} if not key.startswith("x-")]:
            raise ValueError(f"unknown key {unknown[0]}")
        if not self.model_fields_set & {"update", "remove", "copy_from"}:
            raise ValueError("an action needs `update`, `copy` or `remove`")
        return self


class _OverlayFile(pydantic.BaseModel):
    overlay: str | float
    actions: list[_Action]


class Overlay:
    """An overlay being applied to a source. It remembers which actions matched nothing."""

    def __init__(self, text: str, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.actions = validate(_OverlayFile, parse(text.encode(), name, limits), name).actions
        self._unused = set(range(len(self.actions)))

    def apply(self, document: Document) -> None:
        for index, action in enumerate(self.actions):
            if matches_document(action.documents, document.name):
                try:
                    if _apply(action, document.root, self.limits):
                        self._unused.discard(index)
                except (RecursionError, UnicodeError):
                    raise SpecError(f"{self.name}: actions.{index} nests too deeply or holds invalid text") from None
                except (SpecError, jsonpath.JSONPathError) as error:
                    raise SpecError(f"{self.name}: actions.{index}, on {document.name}: {error}") from None

    def unused(self) -> Iterator[ReportLine]:
        for index in sorted(self._unused):
            reason = f"{self.actions[index].target} matches nothing"
            yield ReportLine(status="note", document=self.name, place=f"actions.{index}", reason=reason)


def _apply(action: _Action, root: dict[str, Any], limits: Limits) -> bool:
    matches = list({match.parts: match for match in jsonpath.finditer(action.target, root)}.values())
    if action.remove:
        # Later items of an array go first, so that the earlier indexes still hold.
        matches.sort(key=lambda match: match.parts[-1] if match.parts and type(match.parts[-1]) is int else 0)
        for match in reversed(matches):
            if match.parent is None:
                raise SpecError("the whole document cannot be removed")
            del _container(match.parent)[match.parts[-1]]
        return bool(matches)
    update = action.update
    if action.copy_from:
        if len(sources := jsonpath.findall(action.copy_from, root)) != 1:
            return False
        update = clone(sources[0])  # a target may lie inside it
    # An action that copies a document into itself doubles it.
    if len(dump_json(update)) * len(matches) > limits.source_bytes // _SHARE_OF_SOURCE:
        raise SpecError(f"it adds more than 1/{_SHARE_OF_SOURCE} of the limit of {limits.describe('source_bytes')}")
    for match in matches:
        merged = _merge(match.obj, clone(update), at_target=True)
        if match.parent:
            _container(match.parent)[match.parts[-1]] = merged
    return bool(matches)


def _container(parent: jsonpath.JSONPathMatch) -> MutableMapping[int | str, Any]:
    """Returns the dict or list that holds a match. Both are indexed by the last part of its path."""
    return cast(MutableMapping[int | str, Any], parent.obj)


def _merge(target: Any, update: Any, *, at_target: bool = False) -> Any:
    if isinstance(target, dict) and isinstance(update, dict):
        for key, value in update.items():
            target[key] = _merge(target.get(key), value)
    elif isinstance(target, list) and (at_target or isinstance(update, list)):
        target.extend(update if isinstance(update, list) else [update])
    elif at_target and isinstance(target, dict):
        raise SpecError("an object can only be updated with an object")
    else:
        return update
    return target
