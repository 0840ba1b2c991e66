"""The one table loop: it names the key in errors, counts what is done and skipped, and shows progress."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from lidtools.errors import InputError, NothingToDoError, UsageError, locate
from lidtools.io.log import ledger, progress, warn
from lidtools.parallel import ordered_map, thread_count

if TYPE_CHECKING:
    from lidtools.arrays import Array
    from lidtools.io.lookup import TableLookup
    from lidtools.io.tables import TableWriter

T = TypeVar("T")
S = TypeVar("S")
R = TypeVar("R")


def process(
    entries: Iterable[tuple[str, T]],
    function: Callable[[T], R],
    threaded: bool = False,
    fork_by: Callable[[T], object] | None = None,
) -> Iterator[tuple[str, R]]:
    """Yield each key with `function(value)`, in order.

    `threaded` spreads the work over threads. `fork_by` spreads it over processes, as the `group` of `forked_map`.

    NothingToDoError skips the entry with a warning. Any other InputError ends the run unless --max-errors allows it.
    A table that yields nothing at all is an error, unless --allow-empty is given.
    """

    def attempt(entry: tuple[str, T]) -> tuple[str, R | InputError]:
        try:
            return entry[0], function(entry[1])
        except UsageError:
            raise
        except InputError as error:
            return entry[0], locate(error, f"key {entry[0]}")

    if fork_by and thread_count() > 1:
        from lidtools.forks import forked_map

        results = forked_map(attempt, entries, lambda entry: fork_by(entry[1]))
    else:
        results = ordered_map(attempt, entries, None if threaded else 1)
    done = 0
    for key, result in progress(results):
        if isinstance(result, NothingToDoError):
            ledger.skip(str(result))
        elif isinstance(result, InputError):
            ledger.fail(result)
        else:
            done += 1
            ledger.done = done
            yield key, result
    if not done and not ledger.allow_empty:
        raise InputError(f"nothing done: {ledger.skipped} skipped" if ledger.skipped else "the input table is empty")


def map_table(
    entries: Iterable[tuple[str, T]], output: "TableWriter[R]", function: Callable[[T], R], threaded: bool = False
) -> None:
    """Write `function(value)` under each key."""
    for key, result in process(entries, function, threaded):
        output.write(key, result)


def each(entries: Iterable[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """Pass a table on unchanged, counting it and refusing an empty one."""
    return process(entries, lambda value: value)


def required(entries: Iterable[T]) -> Iterator[T]:
    """Refuse an empty table in spite of --allow-empty: training data or models, without which there is no result."""
    is_empty = True
    for entry in entries:
        is_empty = False
        yield entry
    if is_empty:
        raise InputError("the input table is empty")


def with_keys(entries: Iterable[tuple[str, T]]) -> Iterator[tuple[str, tuple[str, T]]]:
    """Give the function the key as well: its argument becomes (key, value)."""
    return ((key, (key, value)) for key, value in entries)


def join(
    entries: Iterable[tuple[str, T]], side: "TableLookup[S] | Mapping[str, S]", what: str
) -> Iterator[tuple[str, tuple[T, S]]]:
    """Pair each value with the side table's. A key that it lacks is skipped: "key K has no `what`"."""
    for key, value in entries:
        if (partner := side.get(key)) is None:
            ledger.skip(f"key {key} has no {what}")
        else:
            yield key, (value, partner)


def regroup(groups: Mapping[str, list[str]], table: "TableLookup[T]") -> Iterator[tuple[str, Iterator[tuple[str, T]]]]:
    """Yield each group's name and its (member, value) entries, which must be used up before the next group.

    A missing member is a warning, and a group with none left is skipped.
    """

    def members(group: str) -> Iterator[tuple[str, T]]:
        for member in groups[group]:
            if (value := table.get(member)) is None:
                ledger.skip(f"key {member}, of {group}, is not in {table.name}")
            else:
                yield member, value

    table.plan(chain.from_iterable(groups.values()))
    for group in groups:
        found = members(group)
        if first := next(found, None):
            yield group, chain([first], found)
        else:
            warn(f"{group} is left out: it has no member in {table.name}")


def same_shape(entries: Iterable[tuple[str, "Array"]], from_axis: int = 0) -> Iterator[tuple[str, "Array"]]:
    """Refuse an array whose shape differs from the first one's. `from_axis=1` lets the number of frames vary."""
    first_key, first_shape = "", None
    for key, array in entries:
        shape = " x ".join(map(str, array.shape[from_axis:]))
        if first_shape is None and array.size:
            first_key, first_shape = key, shape
        if shape == first_shape or (from_axis and not array.size):
            yield key, array
        else:
            like = f"{first_shape}, like {first_key}" if first_shape else "at least 1"
            ledger.fail(InputError(f"key {key}: expected dimension {like}, found {shape}"))


def stack_table(entries: Iterable[tuple[str, "Array"]]) -> tuple[list[str], "Array"]:
    """Load a table of arrays of one shape as its keys and one array, with no second copy."""
    import numpy as np

    keys: list[str] = []
    data = bytearray()
    for key, array in required(each(same_shape(entries))):
        keys.append(key)
        data += np.ascontiguousarray(array).data
    return keys, np.frombuffer(data, array.dtype).reshape(len(keys), *array.shape)
