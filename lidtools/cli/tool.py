"""A tool's command line, read off the signature of its `run` function."""

import inspect
import typing
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any

from lidtools.cli import registry
from lidtools.cli.arguments import Argument
from lidtools.cli.flags import Flag, apply_flags, list_flags
from lidtools.errors import UsageError
from lidtools.io.streams import sparing_inputs
from lidtools.options import Options, option


@dataclass(frozen=True)
class StandardOptions(Options):
    """The flags of every tool."""

    config: str = option("", "Read flags from a file, one a line. May be repeated.", metavar="FILE")
    max_errors: int = option(0, "Pass over this many unusable entries with a warning; -1 is any number.", minimum=-1)
    allow_empty: bool = option(False, "Let a table yield nothing, as one job's share of a corpus may.")
    print_args: bool = option(False, "Print the command line on stderr.")
    verbose: int = option(0, "Higher values log more.")
    version: bool = option(False, "Print the version and stop.")
    help: bool = option(False, "Print this help and stop. Also -h.")


class Positional:
    """One positional parameter. `list[T]` takes one word or more, and a default makes it optional."""

    def __init__(self, parameter: inspect.Parameter) -> None:
        hint = parameter.annotation
        self.name, self.default = parameter.name, parameter.default
        self.is_optional = parameter.default is not parameter.empty
        self.is_list = typing.get_origin(hint) is list
        if typing.get_origin(hint) is not typing.Annotated and typing.get_args(hint):
            hint = typing.get_args(hint)[0]
        self.argument: Argument = getattr(hint, "__metadata__", [Argument("")])[0]

    @property
    def metavar(self) -> str:
        """The name in the usage, such as `<feats-rspecifier>`."""
        name, form = self.name.strip("_").replace("_", "-"), self.argument.form
        return f"<{name}>" if not form or name.endswith((f"-{form}", f"{form}put")) else f"<{name}-{form}>"

    @property
    def usage(self) -> str:
        """The name with its marks of repetition and choice."""
        text = self.metavar + "..." * self.is_list
        return f"[{text}]" if self.is_optional else text

    def open(self, words: list[str], stack: ExitStack) -> Any:
        """Turn this parameter's words into its value."""
        values = [self.argument.open(word, stack) for word in words]
        return self.default if not values else values if self.is_list else values[0]


class Tool:
    """One tool: its flags, its positionals and the call of its `run`.

    A module may set `BLAS_THREADS = True` to give its cores to BLAS, and `PRESETS = (field, {name: options})` to let
    the flag `field` choose the defaults of other flags.
    """

    def __init__(self, name: str) -> None:
        self.name, self.module = name, registry.load(name)
        self.standard = StandardOptions(print_args=name in registry.KALDI_NAMES)
        self.options: dict[str, Options] = {}
        self.positionals: list[Positional] = []
        for parameter in inspect.signature(self.module.run).parameters.values():
            if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Options):
                self.options[parameter.name] = parameter.annotation()
            else:
                self.positionals.append(Positional(parameter))
        self.own_flags = [flag for defaults in self.options.values() for flag in list_flags(defaults)]
        self.standard_flags = list(list_flags(self.standard))
        self.flags: dict[str, Flag] = {flag.name: flag for flag in self.own_flags + self.standard_flags}

    @property
    def usage(self) -> str:
        """The usage line."""
        return " ".join([self.name, "[options]", *(positional.usage for positional in self.positionals)])

    def call(self, given: dict[str, Any], words: list[str]) -> None:
        """Open the arguments and run. Outputs close last, so that they appear only if every input ended well."""
        values = {name: apply_flags(self._defaults(name, given), given) for name in self.options}
        shares = self.share_out(words)
        # Kaldi scripts update models in place.
        guard = nullcontext() if self.name in registry.KALDI_NAMES else sparing_inputs()
        with guard, ExitStack() as outputs, ExitStack() as inputs:
            for positional, share in zip(self.positionals, shares, strict=True):
                values[positional.name] = positional.open(share, outputs if positional.argument.is_output else inputs)
            self.module.run(**values)

    def _defaults(self, parameter: str, given: dict[str, Any]) -> Options:
        if not hasattr(self.module, "PRESETS"):
            return self.options[parameter]
        field, presets = self.module.PRESETS
        preset = presets.get(given.get(field))
        return preset if type(preset) is type(self.options[parameter]) else self.options[parameter]

    def share_out(self, words: list[str]) -> list[list[str]]:
        """Give each positional its words."""
        required = sum(not positional.is_optional for positional in self.positionals)
        spare, start, shares = len(words) - required, 0, []
        for positional in self.positionals if spare >= 0 else ():
            extra = spare if positional.is_list else min(spare, positional.is_optional)
            count = extra + (not positional.is_optional)
            shares.append(words[start : start + count])
            start, spare = start + count, spare - extra
        if spare:
            raise UsageError(f"found {len(words)} argument(s); the usage is: {self.usage}")
        return shares
