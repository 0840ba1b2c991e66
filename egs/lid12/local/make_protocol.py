"""Write the lists of lid12 from the corpora's own layouts.

Usage: make_protocol.py CORPORA PROTOCOL

Training takes every file of voxlingua107/LANG/, whose names start with the video's. Testing takes the first clips of
commonvoice/LANG/validated.tsv, a few a speaker, and pools them in ones, threes and nines.
"""

import csv
import sys
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

TARGETS = ("ar", "de", "en", "es", "et", "fa", "fi", "fr", "lv", "nl", "sv", "tr")
OUT_OF_SET = ("it", "ja", "ru", "zh")
AUDIO = (".wav", ".flac", ".mp3", ".ogg", ".opus")
CLIPS_PER_LANGUAGE = 100
CLIPS_PER_TEST = {"3s": 1, "10s": 3, "30s": 9}


def training_lines(corpora: Path) -> list[str]:
    return [
        f"{language}-{file.stem} {language} {file.stem.partition('__U__')[0]} {file.relative_to(corpora)}"
        for language in TARGETS
        for file in sorted((corpora / "voxlingua107" / language).glob("[!.]*"))
        if file.suffix.lower() in AUDIO
    ]


def test_clips(folder: Path) -> list[tuple[str, Path]]:
    """Return (speaker, file), from as many speakers as possible, with each speaker's clips together."""
    files = {file.stem: file for file in (folder / "clips").iterdir() if file.suffix.lower() in AUDIO}
    by_speaker = defaultdict(list)
    with (folder / "validated.tsv").open(encoding="utf-8-sig", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if file := files.get(Path(row["path"] or "").stem):
                by_speaker[row["client_id"]].append((row["client_id"][:16], file))
    in_turn = (clip for turn in zip_longest(*by_speaker.values()) for clip in turn if clip)
    return sorted(clip for clip, _ in zip(in_turn, range(CLIPS_PER_LANGUAGE), strict=False))


def main(corpora: Path, protocol: Path) -> None:
    lists: dict[str, list[str]] = defaultdict(list, {"train.list": training_lines(corpora)})
    for table in sorted(corpora.glob("commonvoice/*/validated.tsv")):
        language = table.parent.name.partition("-")[0]
        clips = test_clips(table.parent) if language in TARGETS + OUT_OF_SET else []
        lists["eval.list"] += [f"{file.stem} {language} {who} {file.relative_to(corpora)}" for who, file in clips]
        for name, size in CLIPS_PER_TEST.items():
            for test in range(len(clips) // size):
                members = " ".join(file.stem for _, file in clips[test * size : (test + 1) * size])
                lists[f"eval_{name}.seg2utt"].append(f"{table.parent.name}-{size}x-{test:03d} {members}")
    if not lists["train.list"] or not lists["eval.list"]:
        sys.exit(f"ERROR (make_protocol.py) {corpora} needs voxlingua107/LANG/ and commonvoice/LANG/validated.tsv")
    protocol.mkdir(parents=True, exist_ok=True)
    for name, lines in lists.items():
        (protocol / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
