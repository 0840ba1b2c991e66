"""NIST's RTTM, of which only the lines `SPEAKER file channel start duration <NA> <NA> speaker ...` matter here."""

from collections.abc import Iterable, Iterator

from lidtools.diarize.turns import Turn
from lidtools.errors import InputError
from lidtools.io.ctm import MAX_SECONDS
from lidtools.io.datadir import Segment
from lidtools.io.text import place, read_lines, shorten

OTHER_TYPES = (
    *("SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P"),
)


def read_rttm(name: str) -> dict[str, list[Turn]]:
    """Return each file's turns in order of time."""
    turns: dict[str, list[Turn]] = {}
    for number, line in read_lines(name):
        kind, *fields = line.split()
        if kind.startswith((";", "#")) or kind.upper() in OTHER_TYPES:
            continue
        try:
            key, _, start, duration, _, _, speaker, *rest = fields
            if kind.upper() != "SPEAKER" or speaker.upper() == "<NA>" or len(rest) > 2:
                raise ValueError
            if not (0 <= float(start) <= MAX_SECONDS and 0 <= float(duration) <= MAX_SECONDS):
                raise ValueError
        except ValueError:
            expected = "'SPEAKER file channel start duration <NA> <NA> speaker <NA> <NA>', with times in seconds"
            raise InputError(f"{place(name, number)}: expected {expected}, found {shorten(line)}") from None
        turns.setdefault(key, []).append(Turn(float(start), float(start) + float(duration), speaker))
    return {key: sorted(listed) for key, listed in turns.items()}


def rttm_lines(key: str, turns: Iterable[Turn]) -> str:
    """Spell a file's turns as RTTM lines, with their ends."""
    return "".join(
        f"SPEAKER {key} 1 {turn.start:.3f} {turn.end - turn.start:.3f} <NA> <NA> {turn.speaker} <NA> <NA>\n"
        for turn in turns
    )


def side_key(call: str, speaker: str) -> str:
    """Name one speaker's part of a call."""
    return f"{call}-{speaker}"


def turn_segments(call: str, cut: Segment, turns: Iterable[Turn]) -> Iterator[tuple[str, str, str]]:
    """Yield each turn's utterance key, its side and the rest of its segments line. The call lies at `cut`."""
    channel = "" if cut.channel is None else f" {cut.channel}"
    for turn in sorted(turns, key=lambda turn: turn.speaker):
        side, times = side_key(call, turn.speaker), f"{cut.start + turn.start:.3f} {cut.start + turn.end:.3f}"
        yield f"{side}-{round(100 * turn.start):07d}", side, f"{cut.recording} {times}{channel}"
