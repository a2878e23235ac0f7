"""A recipe: a saved script with a name, a description and typed arguments, which is called like a read."""

import ast
import keyword
from collections.abc import Mapping
from typing import Any, Literal, Self

import pydantic

from specs.compiler.definition import Definition, Schema
from specs.compiler.parsing import Strict
from specs.compiler.text import DESCRIPTION_LENGTH
from specs.compiler.values import json_type

SCRIPT_NAMES = ("call", "calls_left", "stores", "propose")  # what every script is given
LONGEST_SCRIPT = 100_000  # characters
ArgumentType = Literal["string", "integer", "number", "boolean", "date", "list"]
_SCHEMAS: dict[ArgumentType, Schema] = {
    "string": {"type": "string"},
    "integer": {"type": "integer"},
    "number": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date", "pattern": r"^\d{4}-\d\d-\d\d$"},
    "list": {"type": "array", "items": {"type": "string"}},
}


class Recipe(Definition, frozen=True, kw_only=True):
    code: str
    uses: dict[str, str]  # the tools that it may call: each one's name in the code, and the name that it is served by
    defaults: dict[str, Any]  # of its optional arguments


class RecipeArgument(Strict):
    type: ArgumentType = "string"
    description: str = ""
    default: Any = None
    optional: bool = False  # with no default, the script then gets None

    @pydantic.model_validator(mode="after")
    def _default_fits(self) -> Self:
        wanted = _SCHEMAS[self.type]["type"]
        if self.default is not None and json_type(self.default) not in (wanted, "integer" * (wanted == "number")):
            raise ValueError(f"the default is not of the type {self.type}")
        return self

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.optional

    def schema_of(self) -> Schema:
        words = " ".join(filter(None, [self.description, "YYYY-MM-DD." * (self.type == "date")]))
        extras = {"description": words or None, "default": self.default}
        return _SCHEMAS[self.type] | {key: value for key, value in extras.items() if value is not None}


class RecipeSource(Strict):
    """A recipe as a pack or a superuser writes it."""

    name: str = pydantic.Field(pattern=r"^[a-z][a-z0-9_]*$")  # after the API's prefix
    title: str = pydantic.Field(min_length=1, max_length=200)
    description: str = pydantic.Field(min_length=1, max_length=DESCRIPTION_LENGTH)
    arguments: dict[str, RecipeArgument] = {}
    code: str = pydantic.Field(min_length=1, max_length=LONGEST_SCRIPT)
    sets: tuple[str, ...] = ()  # a pack's starter sets

    @pydantic.field_validator("arguments")
    @classmethod
    def _are_variables(cls, arguments: dict[str, RecipeArgument]) -> dict[str, RecipeArgument]:
        for name in arguments:
            is_variable = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
            if not is_variable or name.startswith("_") or name in SCRIPT_NAMES:
                raise ValueError(f"{name!r} cannot be a variable's name in a script")
        return arguments

    @pydantic.field_validator("code")
    @classmethod
    def _is_python(cls, code: str) -> str:
        texts_in(code)
        return code

    def compiled(self, uses: Mapping[str, str]) -> Recipe:
        schema = {
            "type": "object",
            "properties": {name: argument.schema_of() for name, argument in self.arguments.items()},
            "required": [name for name, argument in self.arguments.items() if argument.is_required],
        }
        return Recipe(
            title=self.title,
            description=self.description.strip(),
            area="Recipes",
            sets=self.sets,
            schema=schema | {"additionalProperties": False},
            advertised=schema,
            risk="read",
            code=self.code,
            uses=dict(uses),
            defaults={name: each.default for name, each in self.arguments.items() if not each.is_required},
        )


def texts_in(code: str) -> set[str]:
    """Returns a script's string literals, among which are the tools that it uses. Raises ValueError for bad syntax."""
    try:
        tree = ast.parse(code)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError("it nests too deeply") from None
    return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
