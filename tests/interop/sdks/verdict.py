"""What the judges share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Json = dict[str, Any]


class Refused(Exception):
    """A judge raised an error, or would have changed what it was given."""

    def __init__(self, judge: str, reason: object) -> None:
        super().__init__(f"{judge}: {reason}")
        self.judge = judge


@contextmanager
def judged_by(judge: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns the errors with which an SDK says no into `Refused`. Any other is a fault of this suite."""
    try:
        yield
    except errors as error:
        raise Refused(judge, error) from error


def require_unchanged(judge: str, before: object, after: object) -> None:
    if before != after:
        raise Refused(judge, f"it changed\n  {before}\ninto\n  {after}")
