"""Option dataclasses as command-line flags, and Kaldi's ways of writing those."""

import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, fields, replace
from typing import Any

from lidtools.errors import UsageError
from lidtools.io.text import place, read_lines, shorten
from lidtools.options import Options


class Flag:
    """One field of an `Options` class, at any depth."""

    def __init__(self, field: "Field[Any]", hint: Any, default: Any) -> None:
        self.name, self.default, self.metadata = field.name, default, field.metadata
        arguments = [item for item in typing.get_args(hint) if item not in (type(None), Ellipsis)]
        self.is_list = typing.get_origin(hint) is tuple
        self.type = arguments[0] if arguments else hint

    @property
    def metavar(self) -> str:
        """What stands after the `=` in the help."""
        by_type = {bool: "BOOL", int: "N", float: "X", str: "TEXT"}[self.type] + ",..." * self.is_list
        return self.metadata["metavar"] or "|".join(self.metadata["choices"]) or by_type

    @property
    def help(self) -> str:
        """The help, with the default."""
        if self.default in (None, "", ()):
            return self.metadata["help"]
        return f"{self.metadata['help']} (default: {spell(self.default)})"

    def parse(self, text: str) -> Any:
        """Convert what the user typed."""
        convert: Callable[[str], Any] = _PARSERS.get(self.type, self.type)
        try:
            return tuple(convert(part) for part in text.split(",") if part) if self.is_list else convert(text)
        except ValueError:
            expected = {bool: "true or false", int: "a whole number of up to 18 digits", float: "a number"}[self.type]
            raise UsageError(f"--{self.name.replace('_', '-')} takes {expected}, not {shorten(text)}") from None


def spell(value: Any) -> str:
    """Write a value as the command line takes it."""
    if isinstance(value, tuple):
        return ",".join(map(spell, value))
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def list_flags(defaults: Options) -> Iterator[Flag]:
    """Yield the flags of some options, nested ones included."""
    for field in fields(defaults):
        value = getattr(defaults, field.name)
        if isinstance(value, Options):
            yield from list_flags(value)
        else:
            hint = typing.get_type_hints(type(defaults))[field.name] if isinstance(field.type, str) else field.type
            yield Flag(field, hint, value)


def apply_flags(defaults: Options, given: Mapping[str, Any]) -> Options:
    """Return `defaults` with the given values in place, at any depth."""
    changes = {}
    for field in fields(defaults):
        value = getattr(defaults, field.name)
        if isinstance(value, Options):
            changes[field.name] = apply_flags(value, given)
        elif field.name in given:
            changes[field.name] = given[field.name]
    return replace(defaults, **changes)


def split_words(words: list[str], flags: Mapping[str, Flag]) -> tuple[dict[str, Any], list[str]]:
    """Split a command line into flag values and positionals. Flags override --config files, wherever those stand."""
    configured: dict[str, Any] = {}
    given: dict[str, Any] = {}
    positionals: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            positionals.extend(rest)
        elif word == "-h":
            given["help"] = True
        elif not word.startswith("--"):
            positionals.append(word)
        else:
            name, value = _parse_flag(word, rest, flags)
            if name == "config":
                configured |= _read_config(value, flags)
            else:
                given[name] = value
    return configured | given, positionals


def _parse_flag(word: str, rest: Iterator[str], flags: Mapping[str, Flag]) -> tuple[str, Any]:
    typed, equals, text = word.partition("=")
    name = typed[2:].strip().lower().replace("-", "_")
    if name not in flags:
        from difflib import get_close_matches

        guesses = [f"; did you mean --{guess.replace('_', '-')}?" for guess in get_close_matches(name, flags, 1)]
        raise UsageError(f"unknown option {typed}{''.join(guesses)}")
    if not equals and flags[name].type is not bool:
        text = next(rest, "--")
        if text.startswith("--"):
            raise UsageError(f"{typed} needs a value: {typed}={flags[name].metavar}")
    return name, flags[name].parse(text.strip())


def _read_config(name: str, flags: Mapping[str, Flag]) -> dict[str, Any]:
    values = {}
    for number, line in read_lines(name) if name else ():
        if not (line := line.partition("#")[0].strip()):
            continue
        try:
            word, *value = [line] if "=" in line else line.split(maxsplit=1)
            rest = iter(value)
            key, parsed = _parse_flag(word, rest, flags) if line.startswith("--") else ("config", None)
            if key == "config" or next(rest, None):
                raise UsageError(f"expected one --name=value other than --config, found {shorten(line)}")
        except UsageError as error:
            raise UsageError(f"{place(name, number)}: {error}") from None
        values[key] = parsed
    return values


def _parse_int(text: str) -> int:
    if abs(number := int(text)) >= 10**18:
        raise ValueError(text)
    return number


def _parse_bool(text: str) -> bool:
    return ("false", "f", "0", "true", "t", "1", "").index(text.lower()) > 2


_PARSERS: dict[type, Callable[[str], Any]] = {bool: _parse_bool, int: _parse_int}
