"""What the tools that read audio share: the argument, and the flags that choose segments and a channel."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from lidtools.cli.arguments import Argument, writer
from lidtools.cli.loop import process
from lidtools.io.specifiers import is_specifier, parse_rspecifier
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.io.audio import Audio
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.tables import TableWriter

T = TypeVar("T")
R = TypeVar("R")

AudioName: TypeAlias = Annotated[str, Argument("rspecifier|data-dir")]
AudioWriter: TypeAlias = Annotated["TableWriter[Audio]", writer("lidtools.io.audio_tables:WAVE")]


@dataclass(frozen=True)
class AudioOptions(Options):
    segments: str = option("", "Cut the recordings by this list. A data directory brings its own.", metavar="FILE")
    channel: int = option(-1, "Channel to use, from 0, where no segment names one; -1 is their mean.", minimum=-1)


def utterances(name: str, options: AudioOptions) -> "Iterator[tuple[str, Utterance]]":
    """Iterate over the audio, for the table loop. Each value has `key`, a lazy `track()` and `audio()` in memory."""
    from lidtools.io.audio_tables import read_utterances

    return read_utterances(name, options.segments, None if options.channel < 0 else options.channel)


def analyse_each(
    name: str,
    entries: Iterable[tuple[str, T]],
    function: Callable[[T], R],
    utterance: "Callable[[Any], Utterance]" = lambda value: value,
) -> Iterator[tuple[str, R]]:
    """The table loop of a front end. Listed recordings are shared among processes; an archive is read by this one."""
    is_listed = not is_specifier(name) or parse_rspecifier(name).is_script
    return process(entries, function, fork_by=(lambda value: utterance(value).source) if is_listed else None)
