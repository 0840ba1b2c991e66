"""The errors that users can cause. The command line prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The data cannot be used. The message gives what was expected and what was found."""


class UsageError(InputError):
    """An option or argument is wrong, whatever the data."""


class NothingToDoError(InputError):
    """A sound entry that yields no result, such as an utterance without speech.

    The table loop names and counts it in a warning, and goes on.
    """


def locate(error: InputError, place: str) -> InputError:
    """Put `place` (a key, a file, a line) in front of an error's message, and return the error."""
    error.args = (f"{place}: {error}",)
    return error


@contextmanager
def located(place: str) -> Iterator[None]:
    """Locate any input error raised inside. Entering costs as much as reading a short entry: loops use `locate`."""
    try:
        yield
    except InputError as error:
        locate(error, place)
        raise
