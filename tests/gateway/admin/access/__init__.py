"""Who may open each URL. Each module here has `RULES`, by URL name, for one part of the product."""

from collections.abc import Callable
from dataclasses import dataclass

# The least that a person must be. In this order, each may do all that the one before may.
PEOPLE = ("anonymous", "stranger", "viewer", "operator", "owner", "superuser")


@dataclass(frozen=True)
class Rule:
    """`arguments(scene)` gives the URL's arguments, and may create what they name in the store `scene.store`.

    `see` is the least person whom a GET lets in, and `change` the least whom a POST does; "nobody" is allowed too.
    A stranger is signed in and owns another store.
    """

    see: str
    change: str | None = None  # by default the same as `see`
    arguments: Callable = lambda scene: []


def of_store(scene):
    return [scene.store.pk]


def model_rules(model, *, see, change="nobody", add="nobody", delete="nobody", listed="stranger", obj):
    """The URLs that Django's admin gives a model, such as `tenants_key`. `obj(scene)` gives one of its rows."""

    def of_object(scene):
        return [obj(scene).pk]

    return {
        f"admin:{model}_changelist": Rule(listed),
        f"admin:{model}_add": Rule(add),
        f"admin:{model}_change": Rule(see, change, of_object),
        f"admin:{model}_history": Rule(see, see, of_object),
        f"admin:{model}_delete": Rule(delete, delete, of_object),
    }
