"""Takes out of pasted text the characters that nobody can see, which chat apps, PDFs and editors add."""

import re

from common.network.urls import is_url

# Soft hyphens, zero-width spaces, direction marks, fillers and the byte order mark.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb]"
)
_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
# Joiners, variation selectors and tags shape an emoji or a Persian word, and mean nothing after ASCII.
_IDLE_MODIFIERS = re.compile("(?<![^\x00-\x7f])[\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e007f]+")


def visible(text: str) -> str:
    """Returns the text as it looks: without invisible characters, and with plain spaces for no-break ones."""
    return text if text.isascii() else _IDLE_MODIFIERS.sub("", _SPACES.sub(" ", _INVISIBLE.sub("", text)))


def clean_pasted(text: str) -> str:
    """Returns a pasted secret, name or URL as it looks, without the spaces around it."""
    return visible(text).strip()


def clean_source(text: str) -> str:
    """Returns a pasted URL as it looks, and a path unchanged: a file's real name may hold a no-break space."""
    return url if is_url(url := clean_pasted(text)) else text
