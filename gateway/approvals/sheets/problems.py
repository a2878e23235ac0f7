"""What keeps a sheet from becoming a change set: faults in its rows, and what only its sender can settle."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from common.errors import ConfigError

MOST_NAMED = 20  # rows


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    options: list[tuple[str, str]]  # each an answer and its label


@dataclass
class Problems(Exception):
    faults: list[tuple[int, str]] = field(default_factory=list)  # each a row's number and its cause
    questions: list[Question] = field(default_factory=list)

    def add(self, number: int, cause: str | ConfigError, column: str = "") -> None:
        self.faults.append((number, f"{column}: {cause}" if column else str(cause)))

    def check(self) -> None:
        if self.faults or self.questions:
            raise self

    def messages(self) -> list[str]:
        """Returns the first faults, in the sheet's order."""
        first = sorted(self.faults)[:MOST_NAMED]
        return [_("Row %(number)s: %(problem)s") % {"number": number, "problem": cause} for number, cause in first]
