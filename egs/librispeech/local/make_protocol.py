"""Write the lists of the recipe from LibriSpeech's own layout, SUBSET/READER/CHAPTER/UTTERANCE.

Usage: make_protocol.py CORPORA PROTOCOL

The background is dev-clean, dev-other and train-clean-5, as far as they are there. The cohort is one utterance of each
further reader of train-clean-100. Models and tests come from test-clean. Only the start of each chapter is used.
"""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from pooling import TEST_SECONDS, runs

AUDIO = (".flac", ".wav", ".ogg", ".opus", ".mp3")
CHAPTER_SECONDS = 150
ENROLMENTS = ((1, 15), (1, 45), (1, 120), (2, 45))  # chapters, and seconds of each

Chapters = dict[tuple[str, str], list[Path]]
"""The recordings of each (reader, chapter)."""


def find_chapters(root: Path, subsets: list[str], length: float) -> Chapters:
    """Return the first `length` seconds of each chapter, or all that it has."""
    chapters = {}
    for folder in sorted(folder for subset in subsets for folder in root.glob(f"{subset}/*/*/")):
        if files := sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in AUDIO):
            chapters[folder.parent.name, folder.name] = next(runs(files, length), files)
    if not chapters:
        sys.exit(f"ERROR (make_protocol.py) {root} has no audio in {' or '.join(subsets)}")
    return chapters


def read_column(table: Path, column: int) -> dict[str, str]:
    """Read one column of SPEAKERS.TXT or CHAPTERS.TXT, by the first."""
    if not table.is_file():
        sys.exit(f"ERROR (make_protocol.py) there is no {table}, which comes with every subset of the corpus")
    rows = (line.split("|") for line in table.read_text(encoding="utf-8").splitlines() if line[:1].isdigit())
    return {row[0].strip(): row[column].strip().lower() for row in rows}


def trial_lists(chapters: Chapters, gender: dict[str, str], book: dict[str, str]) -> dict[str, list[str]]:
    """Set each model against the tests of its gender, but never of its own chapters."""
    lists, tests, by_reader = defaultdict(list), {}, defaultdict(list)
    for (reader, chapter), files in chapters.items():
        by_reader[reader].append(chapter)
        for number, run in enumerate(runs(files, TEST_SECONDS)):
            tests[test := f"{reader}-{chapter}-t{number}"] = reader, chapter
            lists["test.seg2utt"].append(" ".join([test, *(file.stem for file in run)]))
    for count, length in ENROLMENTS:
        condition = f"{count}x{length}s".removeprefix("1x")
        for reader, own in by_reader.items():
            for chosen in combinations(own, count) if count == 1 or len(own) > count else ():
                speech = [next(runs(chapters[reader, chapter], length), []) for chapter in chosen]
                if not all(speech):
                    continue
                model = "-".join([reader, *chosen, condition])
                lists[f"enroll_{condition}.spk2utt"].append(" ".join([model, *(f.stem for run in speech for f in run)]))
                for test, (speaker, chapter) in tests.items():
                    if gender[speaker] == gender[reader] and chapter not in chosen:
                        trial = f"{model} {test} {'target' if speaker == reader else 'nontarget'}"
                        lists[f"trials_{condition}"].append(trial)
                        if book[chapter] not in map(book.get, chosen):
                            lists[f"crossbook_{condition}"].append(trial)
    return lists


def main(corpora: Path, protocol: Path) -> None:
    root = corpora / "LibriSpeech" if (corpora / "LibriSpeech").is_dir() else corpora / "librispeech"
    gender, book = read_column(root / "SPEAKERS.TXT", 1), read_column(root / "CHAPTERS.TXT", 5)
    background = find_chapters(root, ["dev-clean", "dev-other", "train-clean-5"], CHAPTER_SECONDS)
    evaluation = find_chapters(root, ["test-clean"], CHAPTER_SECONDS)
    cohort, taken = {}, {reader for reader, _ in background}
    for (reader, chapter), files in find_chapters(root, ["train-clean-100"], 0).items():
        if reader not in taken:
            taken.add(reader)
            cohort[reader, chapter] = files

    lists = trial_lists(evaluation, gender, book)
    for name, chapters in {"background": background, "cohort": cohort, "eval": evaluation}.items():
        lists[f"{name}.list"] = [
            f"{file.stem} {reader} {reader}-{chapter} {gender[reader]} {file.relative_to(corpora)}"
            for (reader, chapter), files in chapters.items()
            for file in files
        ]
    protocol.mkdir(parents=True, exist_ok=True)
    for name, lines in lists.items():
        (protocol / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
