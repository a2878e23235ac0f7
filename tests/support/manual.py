"""Takes commands out of the documentation, so that tests run them as they are written."""

import re
from pathlib import Path

from tests.support.processes import program

ROOT = Path(__file__).parents[2]


def block(page, holding, language="sh", filled=None):
    """The page's one fenced block that holds a text. `filled` gives what a reader would put in place of its parts."""
    blocks = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())
    [text] = [each for each in blocks if holding in each]
    for part, value in (filled or {}).items():
        assert part in text, f"{page} no longer says {part}"
        text = text.replace(part, value)
    return text


def run_shell(site, script, **variables):
    """What the script prints. It stops at the first command that fails."""
    done = site.execute([program("bash"), "-euo", "pipefail", "-c", script], **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout
