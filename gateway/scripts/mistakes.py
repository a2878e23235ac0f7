"""Words a script's error: its line, its cause, and what was probably meant."""

import re
from collections.abc import Callable, Collection

from pydantic_monty import MontyError, MontyRuntimeError, MontySyntaxError

from common.suggestions import nearest
from gateway.models import Outcome
from gateway.outcomes import Stop
from specs.compiler.recipes import SCRIPT_NAMES
from specs.compiler.text import shorten

SCRIPT_FILE = "<python-input-1>"  # the sandbox's name for what is fed second, after the prelude
MODULES = "asyncio, collections, datetime, decimal, functools, itertools, json, math, re, statistics"
_QUOTED = re.compile(r"'(\w+)'(?=[^']*$)")
_HINTS = {
    "'coroutine' object": "Put `await` before the call.",
    "'Future' object": "Put `await` before the call.",
    "No module named 'zoneinfo'": "The clock is the store's: datetime.now() and .astimezone() use its zone.",
    "No module named 'pytz'": "The clock is the store's: datetime.now() and .astimezone() use its zone.",
    "No module named": f"There are: {MODULES}.",
    "Invalid isoformat string": "It takes at most six decimals: re.sub(r'\\.\\d+', '', text) drops them.",
    "'dict' object has no attribute": "A reply is a dict: write reply['field'].",
    "call() got an unexpected keyword": "Write call(name, {'argument': value}).",
    "return_exceptions": "Catch the error inside an async function of your own.",
    "Permission denied": "A script has no files.",
}


def explain(
    error: MontyRuntimeError | MontySyntaxError, code: str, fields_seen: Callable[[], Collection[str]]
) -> tuple[str, str]:
    """Returns the message for a script's author, and one for the log, which holds no value."""
    cause = error.exception()
    kind, words = type(cause).__name__, shorten(str(cause), 1_500)
    frame = next((frame for frame in reversed(error.traceback()) if frame.filename == SCRIPT_FILE), None)
    place = f" on line {frame.line}" if frame else ""
    lines = [f"{kind}{place}: {words}"]
    if frame and frame.source_line:
        lines.append(f"    {shorten(frame.source_line.strip(), 200)}")
    if hint := _hint(cause, words, code, fields_seen):
        lines.append(hint)
    return "\n".join(lines), f"{kind}{place}"


def plain_failure(error: MontyError) -> Stop | None:
    """Returns a recipe's refusal of its arguments, or its failed call, without code. Any other error gives None."""
    if not isinstance(error, MontyRuntimeError):
        return None
    cause, frames = error.exception(), error.traceback()
    words = shorten(str(cause), 1_500)
    # Python raises ValueError too, as for int("x"), and that is the code's mistake.
    if type(cause) is ValueError and frames and "raise ValueError" in (frames[-1].source_line or ""):
        return Stop(Outcome.INVALID, f"Invalid arguments.\n{words}", "The recipe refused its arguments.")
    if type(cause) in (RuntimeError, LookupError):
        return Stop(Outcome.SCRIPT_ERROR, f"The recipe has no answer. {words}", "A call that it needs failed.")
    return None


def _hint(cause: BaseException, words: str, code: str, fields_seen: Callable[[], Collection[str]]) -> str:
    if isinstance(cause, KeyError) and cause.args:
        return _nearest_fields(str(cause.args[0]), fields_seen())
    if isinstance(cause, NameError) and (name := _QUOTED.search(words)):
        if name[1] in ("true", "false", "null"):
            return "Python has True, False and None."
        if name[1] in MODULES.split(", "):
            return f"Import {name[1]} first."
        close = nearest(name[1], {*SCRIPT_NAMES, *re.findall(r"[A-Za-z_]\w*", code)} - {name[1]}, 1)
        return f"Did you mean {close[0]}?" if close else ""
    return next((hint for sign, hint in _HINTS.items() if sign in words), "")


def _nearest_fields(name: str, known: Collection[str]) -> str:
    others = [each for each in known if each != name]
    holding = sorted((each for each in others if name.lower() in each.lower()), key=len)
    close = list(dict.fromkeys([*holding[:3], *nearest(name, others)]))[:4]
    return f"The nearest fields are: {', '.join(close)}. describe_tool outlines a reply." if close else ""
