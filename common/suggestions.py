"""Suggests names for one that was misspelt."""

from collections.abc import Collection

from rapidfuzz import fuzz, process


def nearest(name: str, known: Collection[str], count: int = 3) -> list[str]:
    """Returns the known names that are spelt most like `name`, best first."""
    found = process.extract(
        name[:100], list(known), scorer=fuzz.ratio, processor=str.lower, limit=count, score_cutoff=50
    )
    return [match for match, _score, _index in found]
