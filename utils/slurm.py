#!/usr/bin/env python3
"""Run jobs as one Slurm job array, and wait for them.

Usage: slurm.py [--max-jobs-run N] [--num-threads N] [--mem 4G] [--gpu N] [--OTHER VALUE] [JOB=1:N] LOG COMMAND...
e.g.:  slurm.py --partition cpu --mem 4G JOB=1:40 log/vad.JOB.log compute-vad scp:feats.JOB.scp ark:vad.JOB.ark

Other options go to sbatch. The working directory must be on a file system that the nodes share.
"""

import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jobs import Job, count_option, exit_on_signals, fail, finish, parse

_OWN_OPTIONS = ("--max-jobs-run", "--num-threads", "--gpu", "-V")
_SHARED_DISK_LAG = 10.0
"""Seconds that a node's last file may take to show here."""


def main() -> None:
    options, jobs = parse(sys.argv[1:], __doc__)
    if not shutil.which("sbatch"):
        fail("sbatch is not on the PATH; run.py runs the same jobs on this machine")
    exit_on_signals()
    with tempfile.TemporaryDirectory(prefix=".slurm-", dir=jobs[0].log.parent, ignore_cleanup_errors=True) as name:
        folder = Path(name).absolute()
        array = submit(options, jobs, folder)
        try:
            statuses = wait(array, [folder / f"{index}.status" for index in range(len(jobs))])
        except BaseException:
            subprocess.run(["scancel", array])
            raise
        for index, job in enumerate(jobs):
            # Slurm says here why it stopped a job: its time, its memory, a cancellation.
            if (remarks := folder / f"{index}.out").exists():
                with job.log.open("ab") as log:
                    log.write(remarks.read_bytes())
    finish(jobs, statuses)


def submit(options: dict[str, str], jobs: list[Job], folder: Path) -> str:
    """Submit the array and return its id. Task i runs `i.sh` and leaves its exit status in `i.status`."""
    for index, job in enumerate(jobs):
        job.log.unlink(missing_ok=True)
        (folder / f"{index}.sh").write_text(job.script())
    threads = count_option(options, "--num-threads", 1)
    task = f'{shlex.quote(str(folder))}/"$SLURM_ARRAY_TASK_ID"'
    script = (
        f"#!/bin/sh\nOMP_NUM_THREADS={threads} bash {task}.sh\necho $? >{task}.draft && mv {task}.draft {task}.status\n"
    )
    command = [
        "sbatch",
        "--parsable",
        "--export=ALL",
        f"--array=0-{len(jobs) - 1}%{count_option(options, '--max-jobs-run', len(jobs))}",
        f"--cpus-per-task={threads}",
        f"--job-name={jobs[0].log.stem}",
        f"--output={str(folder).replace('%', '%%')}/%a.out",
    ]
    if options.get("--gpu", "0") != "0":
        command.append(f"--gres=gpu:{options['--gpu']}")
    for flag, value in options.items():
        if flag not in _OWN_OPTIONS:
            command += [f"{flag}={value}"] if flag.startswith("--") else [flag, value]
    submitted = subprocess.run(command, input=script, capture_output=True, text=True)
    if submitted.returncode:
        fail(f"sbatch refused the jobs: {submitted.stderr.strip()}")
    return submitted.stdout.strip().partition(";")[0]


def wait(array: str, status_files: list[Path]) -> list[int | None]:
    """Wait until every task has left its status, or has left the queue without one."""
    started = next_query = time.monotonic()
    has_left = False
    while not all(file.exists() for file in status_files):
        now = time.monotonic()
        if now >= next_query:
            if has_left:
                break
            has_left = not is_queued(array)
            next_query = now + (_SHARED_DISK_LAG if has_left else min(30, 2 + (now - started) / 10))
        time.sleep(min(2, 0.1 + (now - started) / 50))
    return [int(file.read_text()) if file.exists() else None for file in status_files]


def is_queued(array: str) -> bool:
    """Whether a task is pending or running. A controller that does not answer has not ended the array."""
    answer = subprocess.run(["squeue", "--noheader", f"--jobs={array}"], capture_output=True, text=True)
    return bool(answer.stdout.strip()) if answer.returncode == 0 else "Invalid job id" not in answer.stderr


if __name__ == "__main__":
    main()
