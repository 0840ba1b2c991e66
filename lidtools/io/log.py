"""Messages on stderr, and the ledger of entries done, skipped and failed."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from lidtools.errors import InputError

T = TypeVar("T")


class Ledger:
    """What one run has done so far, and how many bad entries it may pass over."""

    def __init__(self) -> None:
        self.start("lidtools")

    def start(self, tool: str, verbose: int = 0, max_errors: int = 0, allow_empty: bool = False) -> None:
        """Begin the run of a tool."""
        self.tool, self.verbose, self.max_errors, self.allow_empty = tool, verbose, max_errors, allow_empty
        self.done = self.skipped = self.errors = 0

    def skip(self, reason: str) -> None:
        """Name and count an entry that yields no result."""
        self.skipped += 1
        warn(reason)

    def fail(self, error: InputError, permissive: bool = False) -> None:
        """Raise the error of one entry, unless the `p` option or --max-errors allows it."""
        if not permissive:
            self.errors += 1
            if self.errors > self.max_errors >= 0:
                raise error
        self.skip(str(error))


ledger = Ledger()


def say(level: str, message: str) -> None:
    """Write one line in Kaldi's form."""
    erase_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
    sys.stderr.write(f"{erase_progress}{level} ({ledger.tool}) {message}\n")


def log(message: str, verbose: int = 0) -> None:
    """Report a fact, if --verbose is at least `verbose`."""
    if ledger.verbose >= verbose:
        say("LOG", message)


def warn(message: str) -> None:
    """Report something that the user should look at."""
    say("WARNING", message)


def progress(items: Iterable[T], what: str = "", total: int | None = None) -> Iterable[T]:
    """Show a progress line on a terminal, once the work has lasted a second."""
    if not sys.stderr.isatty():
        return items

    from tqdm import tqdm

    return tqdm(items, desc=what or ledger.tool, total=total, delay=1, leave=False)
