"""Kaldi's launcher contract, `launcher [options] [JOB=1:N] LOG COMMAND...`, for the launchers and `once.py`."""

import os
import re
import shlex
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1", "1>&2", ">&2", "(", ")"}
_VALUE_COUNTS = {"-V": 0, "-pe": 2}


@dataclass(frozen=True)
class Job:
    """One command and its log."""

    log: Path
    words: tuple[str, ...]

    def command(self) -> str:
        """Return the command as bash. Words that are shell operators keep their meaning. Every other stays text."""
        return " ".join(word if word in _OPERATORS else shlex.quote(word) for word in self.words)

    def script(self) -> str:
        """Return bash that runs the command into its log, and exits with its status."""
        command = self.command()
        return "\n".join(
            [
                f"exec >{shlex.quote(str(self.log))} 2>&1 </dev/null",
                f'printf \'# %s\\n# Started at %s on %s\\n\' {shlex.quote(command)} "$(date)" "$HOSTNAME"',
                "TIMEFORMAT='# Accounting: time=%R user=%U system=%S'",
                f"time bash -o pipefail -c {shlex.quote(command)}",
                "status=$?",
                'echo "# Ended (code $status) at $(date)"',
                'exit "$status"',
            ]
        )


def parse(arguments: list[str], usage: str | None) -> tuple[dict[str, str], list[Job]]:
    """Return the launcher's options and the jobs, with the job's number in place of its name."""
    options, words = {}, list(arguments)
    name, numbers = "", range(1)
    while words:
        if words[0].startswith("-"):
            flag, equals, value = words.pop(0).partition("=")
            count = 0 if equals else _VALUE_COUNTS.get(flag, 1)
            options[flag], words = value or " ".join(words[:count]), words[count:]
        elif match := re.fullmatch(r"(\w+)=([0-9]+)(?::([0-9]+))?", words[0]):
            name, numbers = match[1], range(int(match[2]), int(match[3] or match[2]) + 1)
            words.pop(0)
        else:
            break
    if len(words) < 2:
        sys.exit(usage)
    if not numbers:
        fail(f"the range of {name} is empty")
    if len(numbers) > 1 and name not in words[0]:
        fail(f"the log {words[0]} must have {name} in its name")
    filled = ([word.replace(name, str(number)) if name else word for word in words] for number in numbers)
    jobs = [Job(Path(log), tuple(command)) for log, *command in filled]
    for job in jobs:
        job.log.parent.mkdir(parents=True, exist_ok=True)
    return options, jobs


def count_option(options: dict[str, str], flag: str, default: int) -> int:
    """Return the value of an option that counts something."""
    value = options.get(flag, str(default))
    if not value.isdecimal() or int(value) < 1:
        fail(f"{flag} takes a positive number, not '{value}'")
    return int(value)


def exit_on_signals() -> None:
    """Unwind when told to stop, so that the launcher can stop its jobs."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: sys.exit(128 + number))


def finish(jobs: list[Job], statuses: list[int | None]) -> NoReturn:
    """Show the first warnings of the logs, name each failed job with its log and errors, and exit."""
    logs = [job.log.read_text(errors="replace").splitlines() if job.log.exists() else [] for job in jobs]
    for job, status, lines in zip(jobs, statuses, logs, strict=True):
        if status == 0:
            warnings = [line for line in lines if line.startswith("WARNING")]
            shown = warnings[:3] + [f"... {len(warnings)} warnings in all: see {job.log}"] * (len(warnings) > 3)
        else:
            outcome = "was stopped before its end" if status is None else f"failed with exit status {status}"
            output = [line for line in lines if not line.startswith("# ")]
            causes = [line for line in output if line.startswith("ERROR")] or output[-5:]
            shown = [f"A job {outcome}: see {job.log.absolute()}", *(f"  {line}" for line in causes[:5])]
        sys.stderr.writelines(f"{line}\n" for line in shown)
    if failed := sum(status != 0 for status in statuses):
        fail(f"{failed} of {len(jobs)} jobs failed")
    sys.exit(0)


def fail(message: str) -> NoReturn:
    """Stop with an error."""
    sys.exit(f"ERROR ({os.path.basename(sys.argv[0])}) {message}")
