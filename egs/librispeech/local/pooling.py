"""Print the seg2utt of a background data directory.

Usage: pooling.py DATA-DIR

Each chapter gives segments as long as the tests, and one of all its speech, which is more like an enrolment.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import soundfile

TEST_SECONDS = 10


@cache
def seconds(file: Path) -> float:
    """Return the duration of a recording."""
    try:
        return soundfile.info(file).duration
    except soundfile.LibsndfileError as error:
        sys.exit(f"ERROR ({Path(sys.argv[0]).name}) {error}")


def runs(files: Iterable[Path], length: float) -> Iterator[list[Path]]:
    """Group consecutive recordings into runs of at least `length` seconds. A shorter remainder is dropped."""
    run: list[Path] = []
    for file in files:
        run.append(file)
        if sum(map(seconds, run)) >= length:
            yield run
            run = []


def main(data: Path) -> None:
    locations, sessions = (
        dict(line.split(maxsplit=1) for line in (data / name).read_text(encoding="utf-8").splitlines())
        for name in ("wav.scp", "utt2session")
    )
    chapters: dict[str, dict[Path, str]] = defaultdict(dict)
    for utterance, chapter in sessions.items():
        chapters[chapter][Path(locations[utterance])] = utterance
    for chapter, utterances in chapters.items():
        segments = list(runs(utterances, TEST_SECONDS))
        if list(utterances) not in segments:
            segments.append(list(utterances))
        for number, segment in enumerate(segments):
            print(f"{chapter}-b{number}", *map(utterances.get, segment))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
