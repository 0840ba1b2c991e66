"""What the tools that read audio share: the argument, and the flags that choose segments and a channel."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

from lidtools.cli.arguments import Argument, writer
from lidtools.options import Options, option

if TYPE_CHECKING:
    from lidtools.io.audio import Audio
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.tables import TableWriter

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
