"""Split a data directory into parts of about equal work, and print how many there are.

The parts are OUTPUT-DIR/1, OUTPUT-DIR/2 and so on. None is empty, so there are fewer than --num-jobs when recordings
run out. The segments of a recording stay together. Each part works from any directory: its paths are absolute, and its
commands run where split-data ran.

e.g.: split-data --num-jobs=4 data/train data/train/split4
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from lidtools.errors import InputError
from lidtools.io.log import warn
from lidtools.options import Options, option

MARK = ".split-data"
"""A file that tells a part, which may be overwritten, from a data directory of the user's."""


@dataclass(frozen=True)
class SplitOptions(Options):
    num_jobs: int = option(2, "Most parts to make.", minimum=1)
    by_speaker: bool = option(False, "Keep each speaker together, not each recording.")


def _clear(part: str, keep: set[str]) -> None:
    """Remove the lists that an earlier split left."""
    from lidtools.io.datadir import list_names

    for name in set(list_names(part)) - keep:
        os.unlink(os.path.join(part, name))


def run(options: SplitOptions, data_dir: str, output_dir: str) -> None:
    from lidtools.io.datadir import anchor, key_kind, list_names, read_data_dir, split, write_data_dir

    data = anchor(read_data_dir(data_dir))
    utterances = data.segments.keys()
    for name, lines in data.lists.items():
        if key_kind(name) == "utt" and (odd := lines.keys() ^ utterances):
            warn(
                f"{name} and the audio differ in {len(odd)} utterance(s), such as {min(odd)}; validate-data names them"
            )
    parts = split(data, options.num_jobs, options.by_speaker)
    if not parts:
        raise InputError(f"{data_dir} has no utterances")
    for number, part in enumerate(parts, 1):
        folder = os.path.join(output_dir, str(number))
        os.makedirs(folder, exist_ok=True)
        if not os.path.exists(mark := os.path.join(folder, MARK)):
            if list_names(folder):
                raise InputError(f"{folder} holds lists that split-data did not write; choose another directory")
            open(mark, "x").close()
        _clear(folder, {*part.lists, "spk2utt"} if "utt2spk" in part.lists else {*part.lists})
        write_data_dir(folder, part)
    for number in count(len(parts) + 1):
        folder = os.path.join(output_dir, str(number))
        if not os.path.exists(mark := os.path.join(folder, MARK)):
            break
        _clear(folder, set())
        os.unlink(mark)
        with suppress(OSError):
            os.rmdir(folder)
    print(len(parts))
