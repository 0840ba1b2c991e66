#!/usr/bin/env python3
"""Run jobs on this machine, sharing its cores among them.

Usage: run.py [--max-jobs-run N] [--num-threads N] [JOB=1:N] LOG COMMAND...
e.g.:  run.py JOB=1:4 log/vad.JOB.log compute-vad scp:feats.JOB.scp ark:- \\| gzip \\> vad.JOB.gz

The options of cluster launchers, such as --mem, are accepted and ignored.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from jobs import count_option, exit_on_signals, finish, parse


def main() -> None:
    options, jobs = parse(sys.argv[1:], __doc__)
    # nproc honours the affinity mask and OMP_NUM_THREADS, as the tools do.
    cores = int(subprocess.check_output(["sh", "-c", "nproc 2>/dev/null || getconf _NPROCESSORS_ONLN"]))
    threads = count_option(options, "--num-threads", 1)
    slots = min(len(jobs), count_option(options, "--max-jobs-run", max(1, cores // threads)))
    environment = os.environ | {"OMP_NUM_THREADS": str(max(1, cores // slots))}

    exit_on_signals()
    statuses: list[int | None] = [None] * len(jobs)
    waiting = list(enumerate(jobs))
    running: dict[int, tuple[int, subprocess.Popen[bytes]]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < slots:
                index, job = waiting.pop(0)
                process = subprocess.Popen(["bash", "-c", job.script()], env=environment)
                running[process.pid] = index, process
            pid, status = os.wait()
            statuses[running.pop(pid)[0]] = os.waitstatus_to_exitcode(status)
    finally:
        for pid in running:
            _stop_tree(pid)
    finish(jobs, statuses)


def _stop_tree(pid: int) -> None:
    """Stop a job's whole pipeline. Jobs stay in our process group, so that a signal to the group reaches them too."""
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    for child in children:
        _stop_tree(int(child))


if __name__ == "__main__":
    main()
