"""Kaldi's rspecifiers and wspecifiers, and the ranges of script lines."""

import re
from typing import NamedTuple

from lidtools.errors import InputError, UsageError

_READ_OPTIONS = {"b", "t", "o", "no", "p", "np", "s", "ns", "cs", "ncs", "bg"}
_WRITE_OPTIONS = {"b", "t", "f", "nf", "p"}
_RANGE = r"(?:([0-9]{1,10}):([0-9]{1,10})|:)"


class ReadSpecifier(NamedTuple):
    """A table to read. `o` and `bg` are accepted, and change nothing."""

    source: str
    is_script: bool
    is_sorted: bool
    permissive: bool
    called_sorted: bool


class WriteSpecifier(NamedTuple):
    """A table to write: an archive, an archive with its index, or the files that a script names."""

    archive: str | None
    script: str | None
    binary: bool
    flush: bool
    permissive: bool


def is_specifier(name: str) -> bool:
    """Tell a table from a plain file name."""
    options, colon, _ = name.partition(":")
    return bool(colon) and not {"ark", "scp"}.isdisjoint(options.replace(" ", "").split(","))


def parse_rspecifier(specifier: str) -> ReadSpecifier:
    """Parse, for example, `ark,s,cs:gunzip -c a.gz |`."""
    kinds, options, source = _split(specifier, _READ_OPTIONS, "an rspecifier, such as ark:feats.ark or scp:feats.scp")
    if len(kinds) != 1:
        raise UsageError(f"'{specifier}': a table is read from an ark or from an scp, not from both")
    return ReadSpecifier(source, kinds == ["scp"], *(_last(options, word, f"n{word}") for word in ("s", "p", "cs")))


def parse_wspecifier(specifier: str) -> WriteSpecifier:
    """Parse, for example, `ark,t:-` or `ark,scp:a.ark,a.scp`."""
    kinds, options, target = _split(specifier, _WRITE_OPTIONS, "a wspecifier, such as ark:out.ark or ark,t:-")
    flags = not _last(options, "t", "b"), _last(options, "f", "nf"), "p" in options
    if kinds == ["ark"]:
        return WriteSpecifier(target, None, *flags)
    if kinds == ["scp"]:
        return WriteSpecifier(None, target, *flags)
    archive, _, script = target.partition(",")
    if kinds != ["ark", "scp"] or not archive or not script or archive == script:
        raise UsageError(f"'{specifier}': expected ark,scp:ARCHIVE,SCRIPT with two different files")
    if archive == "-" or archive.startswith("|"):
        raise UsageError(f"'{specifier}': a script can only point into an archive that is a file")
    return WriteSpecifier(archive, script, *flags)


def split_ranges(location: str) -> tuple[str, tuple[slice, ...]]:
    """Split `a.ark:12[0:9,2:4]` into the place and its row and column slices. Kaldi's ranges include their ends."""
    match = location.endswith("]") and re.search(rf"\[{_RANGE}(?:,{_RANGE})?\]$", location)
    if not match:
        return location, ()
    ends = match.group(1, 2), match.group(3, 4)
    if any(first and int(first) > int(last) for first, last in ends):
        raise InputError(f"the range {match.group()} ends before it starts")
    slices = tuple(slice(int(first), int(last) + 1) if first else slice(None) for first, last in ends)
    return location[: match.start()], slices


def _split(specifier: str, allowed: set[str], expected: str) -> tuple[list[str], list[str], str]:
    if not is_specifier(specifier):
        raise UsageError(f"expected {expected}, found '{specifier}'")
    prefix, _, rest = specifier.partition(":")
    words = prefix.replace(" ", "").split(",")
    options = [word for word in words if word not in ("ark", "scp")]
    if unknown := set(options) - allowed:
        raise UsageError(f"'{specifier}': unknown option '{min(unknown)}'; the options are {' '.join(sorted(allowed))}")
    return [word for word in words if word in ("ark", "scp")], options, rest


def _last(options: list[str], on: str, off: str) -> bool:
    return next((word == on for word in reversed(options) if word in (on, off)), False)
