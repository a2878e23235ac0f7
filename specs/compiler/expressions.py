"""JMESPath expressions, as packs and overlays write them."""

from typing import Annotated

import jmespath
import pydantic


def _compiles(text: str) -> str:
    jmespath.compile(text)  # its errors are ValueErrors, which pydantic reports with the key's place
    return text


Expression = Annotated[str, pydantic.AfterValidator(_compiles)]
