"""Token strings: Kaldi's `text`, and NIST's CTM with a line `utterance channel start duration token [confidence]`."""

import re
from collections.abc import Iterable, Iterator

from lidtools.errors import InputError
from lidtools.io.text import place, read_keyed_lines, read_lines, shorten
from lidtools.tokens.lattice import TimedToken

MAX_SECONDS = 1e7

_LATTICE_ARC = re.compile(r"J=\d+\s+S(TART)?=|\d+\s+\d+(\s+\S+){1,2}\s+-?[\d.]+,-?[\d.]+(,[\d_]*)?$")


def read_text(name: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each utterance's key and tokens."""
    for number, key, rest in read_keyed_lines(name):
        if _LATTICE_ARC.match(f"{key} {rest}"):
            raise InputError(f"{place(name, number)}: expected 'key token...', found a lattice: give its --format")
        yield key, rest.split()


def read_ctm(name: str) -> dict[str, list[TimedToken]]:
    """Return each utterance's tokens in order of time.

    Where a recording has several channels, each is an utterance of its own, named `recording-channel`.
    """
    recordings: dict[str, dict[str, list[TimedToken]]] = {}
    for number, line in read_lines(name):
        if line.startswith(";;"):
            continue
        try:
            key, channel, start, duration, token, *_ = line.split()
            timed = TimedToken(token, float(start), float(duration))
            if not (0 <= timed.start <= MAX_SECONDS and 0 <= timed.duration <= MAX_SECONDS):
                raise ValueError
        except ValueError:
            expected = f"'utterance channel start duration token' with times from 0 to {MAX_SECONDS:,.0f} s"
            raise InputError(f"{place(name, number)}: expected {expected}, found {shorten(line)}") from None
        recordings.setdefault(key, {}).setdefault(channel, []).append(timed)
    utterances = {}
    for key, channels in recordings.items():
        for channel, tokens in channels.items():
            side = key if len(channels) == 1 else f"{key}-{channel}"
            if side in utterances:
                raise InputError(f"{name}: {shorten(side)} names both an utterance and a channel of another")
            utterances[side] = sorted(tokens, key=lambda timed: timed.start)
    return utterances


def text_line(key: str, tokens: Iterable[str]) -> bytes:
    """Spell an utterance's line of text."""
    return f"{key} {' '.join(tokens)}\n".encode()


def ctm_lines(key: str, tokens: Iterable[TimedToken]) -> bytes:
    """Spell an utterance's lines of a CTM."""
    return "".join(f"{key} 1 {start:.2f} {duration:.2f} {token}\n" for token, start, duration in tokens).encode()
