"""Kaldi tables read by key, in any order and in flat memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import BinaryIO, Generic, TypeVar, cast

from lidtools.errors import InputError
from lidtools.io.codecs import MATRIX, Codec
from lidtools.io.specifiers import parse_rspecifier
from lidtools.io.streams import Input, describe, open_file, split_offset
from lidtools.io.tables import Loader, read_archive, read_locations

T = TypeVar("T")


class TableLookup(Generic[T]):
    """The table that `open_lookup` opens.

    An ark is read only as far as the key that is asked for or, if it is sorted, as where that key would be. Entries
    passed on the way are found again by their offset: in the ark itself if it is a file, and otherwise in a temporary
    file, unless the plan or `cs` shows that they will not be asked for.
    """

    def __init__(self, rspecifier: str, codec: Codec[T], stack: ExitStack) -> None:
        specifier = parse_rspecifier(rspecifier)
        self.name = describe(specifier.source)
        self._codec, self._stack, self._specifier = codec, stack, specifier
        self._loader = stack.enter_context(closing(Loader(codec, specifier.permissive)))
        self._locations = dict(read_locations(specifier)) if specifier.is_script else {}
        self._unread: Iterator[tuple[str, T, int | None]] = iter(())
        if not specifier.is_script:
            self._unread = stack.enter_context(closing(read_archive(specifier, codec)))
        self._offsets: dict[str, int] = {}
        self._store: BinaryIO | None = None
        self._plan: Counter[str] | None = None
        self._dropped: set[str] = set()
        self._reached = ""

    def plan(self, keys: Iterable[str]) -> None:
        """Announce every `get` to come, repeats included. Without a plan, a key of a pipe can be had once."""
        self._plan = Counter(keys)

    def get(self, key: str) -> T | None:
        """Return the value of `key`, or None if the table has none."""
        if self._plan is not None:
            self._plan[key] -= 1
        if key in self._locations:
            return self._loader.get(key, self._locations[key])
        if self._store and key in self._offsets:
            self._store.seek(self._offsets[key])
            return self._codec.read(cast(Input, self._store))
        if key in self._dropped:
            raise InputError(f"{self.name}: the option 'cs' promises keys in order, but key {key} is asked for late")
        while not (self._specifier.is_sorted and key <= self._reached) and (entry := next(self._unread, None)):
            self._reached, value, offset = entry
            self._remember(self._reached, value, offset, key)
            if self._reached == key:
                return value
        return None

    def check_rest(self) -> None:
        """Read an ark to its end, so that a failed command or a duplicate key is not overlooked."""
        for _ in self._unread:
            pass

    def _remember(self, key: str, value: T, offset: int | None, wanted: str) -> None:
        needed_later = key != wanted if self._plan is None else self._plan[key] > 0
        if offset is not None:
            self._store = self._store or self._stack.enter_context(open_file(split_offset(self._specifier.source)[0]))
            self._offsets[key] = offset
        elif self._plan is None and self._specifier.called_sorted and key < wanted:
            self._dropped.add(key)
        elif needed_later:
            self._set_aside(key, value)

    def _set_aside(self, key: str, value: T) -> None:
        import tempfile

        try:
            self._store = self._store or self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._offsets[key] = self._store.seek(0, 2)
            self._codec.write(self._store, value, True)
        except OSError as error:
            error.filename = f"{tempfile.gettempdir()}, where entries of {self.name} wait for their turn"
            raise


@contextmanager
def open_lookup(rspecifier: str, codec: Codec[T] = MATRIX) -> Iterator[TableLookup[T]]:  # type: ignore[assignment]
    """Open a table for reading by key."""
    with ExitStack() as stack:
        lookup = TableLookup(rspecifier, codec, stack)
        yield lookup
        lookup.check_rest()
