"""The error that users can cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class VenustasError(Exception):
    """Bad input. The message is one line: what is wrong, where, and what to do."""


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Put a file or another place in front of the message of any error raised inside."""
    try:
        yield
    except VenustasError as error:
        raise VenustasError(f"{place}: {error}") from None
