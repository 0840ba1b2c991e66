"""Join Asterisk's short prompts into calls of fixed lengths: CALLS/{train,test}/LANGUAGE/SECONDSs-NUMBER.wav.

Usage: make_calls.py PROMPTS CALLS LANGUAGE...

A prompt's name decides its side, so a prompt that is tested is not trained on in any language.
"""

import sys
import wave
import zlib
from pathlib import Path

NOT_SPEECH = ("silence/*", "beep*", "*2tone.wav", "tt-monkeys.wav", "confbridge-join.wav", "confbridge-leave.wav")
SECONDS = {"train": (15,), "test": (3, 10)}
RATE, WIDTH = 8000, 2


def side_of(name: str) -> str:
    return "test" if zlib.crc32(name.encode()) % 4 == 0 else "train"


def read_samples(path: Path) -> bytes:
    with wave.open(str(path)) as prompt:
        if prompt.getparams()[:3] != (1, WIDTH, RATE):
            sys.exit(f"{path}: expected Asterisk's 16-bit mono WAV at 8 kHz")
        return prompt.readframes(prompt.getnframes())


def write_calls(speech: bytes, seconds: int, folder: Path) -> None:
    size = seconds * RATE * WIDTH
    if len(speech) < size:
        sys.exit(f"{folder}: found under {seconds} s of prompts for it")
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(len(speech) // size):
        with wave.open(str(folder / f"{seconds}s-{number:03}.wav"), "wb") as call:
            call.setparams((1, WIDTH, RATE, 0, "NONE", ""))
            call.writeframes(speech[number * size : (number + 1) * size])


def main(prompts: str, calls: str, *languages: str) -> None:
    for language in languages:
        folder = Path(prompts, language)
        paths = [path for path in sorted(folder.rglob("*.wav")) if not any(map(path.match, NOT_SPEECH))]
        for side, lengths in SECONDS.items():
            speech = b"".join(read_samples(path) for path in paths if side_of(str(path.relative_to(folder))) == side)
            for seconds in lengths:
                write_calls(speech, seconds, Path(calls, side, language))


if __name__ == "__main__":
    main(*sys.argv[1:])
