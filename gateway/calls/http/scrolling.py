"""Advice for a read that cannot be repeated, as each call moves the upstream's cursor on."""

from specs.compiler.operation import Operation
from specs.wire.pages import Arguments


def is_scroll(operation: Operation) -> bool:
    return operation.risk == "read" and operation.idempotent is False


def is_under_way(operation: Operation, arguments: Arguments) -> bool:
    """Tells whether a call may go on from an earlier one. A scroll's first call is safe to make again."""
    rule = operation.paging
    return is_scroll(operation) and not (rule and rule.style == "cursor" and not arguments.get(rule.start))


def failure_advice(operation: Operation) -> str:
    return f"The upstream may have moved past this page, so repeating the call could skip it. {_restart(operation)}."


def cut_advice(operation: Operation, arguments: Arguments, fitting: int | None) -> str:
    """Returns what to do when only part of a page is shown. `fitting` is how many of its items are."""
    rule = operation.paging
    # Half, as later pages may have longer items and the size cannot change on the way.
    smaller = f"{rule.size} at most {max(fitting // 2, 1)}" if rule and rule.size and fitting else "smaller pages"
    lost = "This read cannot be repeated, so the rest of this page is lost"
    if not is_under_way(operation, arguments):
        lost = "Going on would skip the rest of this page"
    return f"{lost}. {_restart(operation)}, with {smaller} or a _select that keeps fewer fields."


def _restart(operation: Operation) -> str:
    rule = operation.paging
    return "To get every item, start again" + (f" without {rule.start}" if rule and rule.start else "")
