#!/usr/bin/env python3
"""Call a launcher, unless the same jobs have run before and every file that they name is as they left it.

Usage: once.py LAUNCHER [its options] -- [options] [JOB=1:N] LOG COMMAND...

Inputs and outputs need no declaring: any word of the command may name a file, alone or inside a flag or a specifier.
A folder stands for the files in it, and an scp also for the files that it points to. Outputs belong under the current
folder: a file elsewhere that changes while the jobs run makes them run again next time.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from jobs import Job, exit_on_signals, fail, parse

_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'"|;<>])+""")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def main() -> None:
    if "--" not in sys.argv:
        sys.exit(__doc__)
    split = sys.argv.index("--")
    launcher, arguments = sys.argv[1:split], sys.argv[split + 1 :]
    _, jobs = parse(arguments, __doc__)
    record = jobs[0].log.with_name(f".{jobs[0].log.name}.done")
    before = stamps(jobs)
    if record.exists() and record.read_text() == fingerprint(jobs, before):
        return
    if not launcher or not (program := shutil.which(launcher[0])):
        fail(f"cannot find the launcher '{' '.join(launcher)}'")
    record.unlink(missing_ok=True)
    if os.path.dirname(os.path.realpath(program)) != os.path.dirname(os.path.realpath(__file__)):
        arguments = through_scripts(arguments, jobs)
    exit_on_signals()
    with subprocess.Popen(launcher + arguments) as process:
        try:
            if process.wait():
                sys.exit(1)
        finally:
            process.terminate()
    after = stamps(jobs)
    after |= {path: stamp for path, stamp in before.items() if after.get(path) != stamp and is_elsewhere(path)}
    record.write_text(fingerprint(jobs, after))


def through_scripts(arguments: list[str], jobs: list[Job]) -> list[str]:
    """Put each command in a file LOG.sh, and return the arguments that make a site's launcher run those.

    Kaldi's launchers let a shell expand the words, such as awk's $1, and overlook a failure early in a pipeline.
    """
    for job in jobs:
        job.log.with_name(f"{job.log.name}.sh").write_text(f"set -o pipefail\n{job.command()}\n")
    *options, log = arguments[: -len(jobs[0].words)]
    return [*options, log, "bash", f"{log}.sh"]


def stamps(jobs: list[Job]) -> dict[str, tuple[int, int]]:
    """Return the size and time of each file that the commands name."""
    paths = {path for job in jobs for word in job.words for path in named_files(word)}
    files = ((path, os.stat(path)) for path in paths if os.path.isfile(path) and not path.startswith("/dev/std"))
    return {path: (status.st_size, status.st_mtime_ns) for path, status in files}


def fingerprint(jobs: list[Job], files: dict[str, tuple[int, int]]) -> str:
    """Digest the commands and their files."""
    return hashlib.sha256(repr(([job.words for job in jobs], sorted(files.items()))).encode()).hexdigest()


def is_elsewhere(path: str) -> bool:
    """Tell whether a file lies outside the current folder."""
    return os.path.isabs(path) and not Path(path).resolve().is_relative_to(Path.cwd())


def named_files(word: str) -> Iterator[str]:
    """Yield every path that a word may stand for."""
    for path in possible_paths(word):
        is_folder = "/" in path.strip("./") and os.path.isdir(path)
        for file in [entry.path for entry in os.scandir(path)] if is_folder else [path]:
            yield file
            if file.endswith(".scp") and os.path.isfile(file):
                with open(file, errors="surrogateescape") as script:
                    lines = (line.split(maxsplit=1)[-1].strip() for line in script if line.strip())
                    locations = {re.sub(r":[0-9]+(\[.*\])?$", "", location) for location in lines}
                for location in locations:
                    yield from command_paths(location) if location.endswith("|") else [location]


def command_paths(command: str) -> Iterator[str]:
    """Yield every path that a command of an scp may read. split-data starts each one with `cd FOLDER &&`."""
    words = [_QUOTED.sub(lambda quoted: quoted[0][1:-1], word) for word in _SHELL_WORD.findall(command)]
    folder = ""
    while words[:1] == ["cd"] and words[2:3] == ["&&"]:
        folder, words = os.path.join(folder, words[1]), words[3:]
    return (os.path.join(folder, path) for word in words for path in possible_paths(word))


def possible_paths(word: str) -> set[str]:
    """Return the word, what follows its flag or specifier, and its parts."""
    return {word, word.partition("=")[2], word.partition(":")[2], *re.split(r"[\s,:=|'\"]+", word)}


if __name__ == "__main__":
    main()
