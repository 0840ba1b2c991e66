#!/usr/bin/env python3
"""Call a launcher, unless the same jobs have run before and every file that they name is as they left it.

Usage: once.py LAUNCHER [its options] -- [options] [JOB=1:N] LOG COMMAND...

Inputs and outputs need no declaring: any word of the command may name a file, alone or inside a flag or a specifier.
A folder stands for the files in it, and an scp also for the files that it points to.
"""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator

from jobs import Job, fail, parse


def main() -> None:
    if "--" not in sys.argv:
        sys.exit(__doc__)
    split = sys.argv.index("--")
    launcher, arguments = sys.argv[1:split], sys.argv[split + 1 :]
    _, jobs = parse(arguments, __doc__)
    record = jobs[0].log.with_name(f".{jobs[0].log.name}.done")
    if record.exists() and record.read_text() == fingerprint(jobs):
        return
    if not launcher or not shutil.which(launcher[0]):
        fail(f"cannot find the launcher '{' '.join(launcher)}'")
    record.unlink(missing_ok=True)
    if os.spawnvp(os.P_WAIT, launcher[0], launcher + arguments):
        sys.exit(1)
    record.write_text(fingerprint(jobs))


def fingerprint(jobs: list[Job]) -> str:
    """Digest the commands, and the size and time of each file that they name."""
    digest = hashlib.sha256(repr([job.words for job in jobs]).encode())
    for path in sorted({path for job in jobs for word in job.words for path in named_files(word)}):
        if os.path.isfile(path) and not path.startswith("/dev/std"):
            status = os.stat(path)
            digest.update(repr((path, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def named_files(word: str) -> Iterator[str]:
    """Yield every path that a word may stand for."""
    for path in possible_paths(word):
        is_folder = "/" in path.strip("./") and os.path.isdir(path)
        for file in [entry.path for entry in os.scandir(path)] if is_folder else [path]:
            yield file
            if file.endswith(".scp") and os.path.isfile(file):
                with open(file, errors="surrogateescape") as script:
                    locations = {re.sub(r":[0-9]+(\[.*\])?$", "", line.strip().partition(" ")[2]) for line in script}
                yield from (part for location in locations for part in possible_paths(location))


def possible_paths(word: str) -> set[str]:
    """Return the word, what follows its flag or specifier, and its parts."""
    return {word, word.partition("=")[2], word.partition(":")[2], *re.split(r"[\s,:=|'\"]+", word)}


if __name__ == "__main__":
    main()
