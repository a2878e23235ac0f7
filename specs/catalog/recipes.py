"""The recipes that an API serves beside its operations: its pack's, and those that superusers have written."""

from collections.abc import Iterator, Mapping

from specs.compiler.operation import Operation
from specs.compiler.recipes import Recipe, texts_in
from specs.models import Api


def pack_recipe_names(api: Api) -> set[str]:
    """Returns the names of a pack's recipes, also of those that the API lacks a tool for."""
    return {f"{api.slug}_{source.name}" for source in api.pack.recipes}


def recipe_names(api: Api) -> set[str]:
    """Returns the names that an API's recipes have, and that no new tool may take."""
    return pack_recipe_names(api) | ({row.tool_name for row in api.recipes.all()} if api.pk else set())


def recipes_of(api: Api, operations: Mapping[str, Operation]) -> Iterator[tuple[str, Recipe]]:
    """Yields each recipe with its name. A pack's is left out if the API lacks a tool that it uses."""
    prefix = f"{api.pack.name}_"
    # A pack knows neither the API's short name nor the names that its tools kept from an earlier import.
    served = {
        prefix + each.name_hint: name for name, each in sorted(operations.items(), reverse=True) if each.name_hint
    }
    for source in api.pack.recipes:
        uses = {text for text in texts_in(source.code) if text.startswith(prefix) and text.isidentifier()}
        if uses <= served.keys():
            yield f"{api.slug}_{source.name}", source.compiled({text: served[text] for text in uses})
    for row in api.recipes.all():
        yield row.tool_name, row.source.compiled({name: name for name in row.uses})
