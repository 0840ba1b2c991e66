"""Fuzz one target of targets.py with atheris (pip install atheris), under a memory cap.

    python -m tests.fuzz.fuzz lattices /tmp/fuzz --seconds 120

The folder keeps the corpus between runs, and gets one file for each distinct failure. The exit status is 1 if there
was one. To see a failure again: targets.accepted(targets.TARGETS[name], scratch_path, its_bytes).
"""

import argparse
import os
import resource
import sys
import time
import traceback
from pathlib import Path

import atheris

MEMORY_BYTES = 2 << 30
os.environ["OPENBLAS_NUM_THREADS"] = "1"

with atheris.instrument_imports(include=["lidtools"]):
    from tests.fuzz.targets import TARGETS, accepted


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time")
    arguments = parser.parse_args()
    target, folder = TARGETS[arguments.target], arguments.folder / arguments.target
    corpus, scratch = folder / "corpus", folder / "input"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds(scratch)):
        (corpus / f"seed{number}").write_bytes(seed)
    failures, runs, deadline = set(), 0, time.process_time() + arguments.seconds

    def run(data):
        nonlocal runs
        runs += 1
        try:
            accepted(target, scratch, data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = ([frame for frame in frames if "/lidtools/" in frame.filename] or frames)[-1]
            name = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if name not in failures:
                failures.add(name)
                (folder / name).write_bytes(data)
                print(f"{folder / name}: {error!a:.200}", flush=True)
        if time.process_time() > deadline:
            print(
                f"{arguments.target}: {runs:,} inputs in {arguments.seconds:g} s, {len(failures)} failures", flush=True
            )
            os._exit(bool(failures))

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    flags = ["-max_len=2048", "-timeout=30", "-verbosity=0", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
