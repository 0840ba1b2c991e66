"""Makes the inputs that a command names, and runs it as a whole process on a given number of cores."""

import os
import random
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cases import GROUPS, PER_UTTERANCE, SOURCES

LOCAL = Path(__file__).resolve().parent
ROOT = LOCAL.parents[2]
SIZES = {"small": 1 / 40, "usual": 1, "tenfold": 10, "fixed": 1}
MAKERS = SOURCES | {case.makes: case.command for group in GROUPS.values() for case in group if case.makes}
UTTERANCES_PER_HOUR, UTTERANCES_PER_SPEAKER, UTTERANCES_PER_SESSION = 360, 6, 33


class Cost(NamedTuple):
    """Seconds, and the peak resident memory of the largest process in megabytes."""

    wall: float
    cpu: float
    memory: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.memory:.0f} MB"


class Table(str):
    """An rspecifier whose `script` a command can name too."""

    @property
    def script(self) -> str:
        return self.removeprefix("scp:")


@dataclass(frozen=True)
class Workspace:
    """A folder of inputs for one set of settings. Commands run inside it, so that they hold only plain file names."""

    folder: Path
    hours: float
    gaussians: int
    audio: str
    kaldi: str

    def command(self, template: str, size: str, device_flag: str = "") -> str:
        """Fill in a command's inputs, making those that are missing."""
        given = {"table": "ark:/dev/null", "file": "/dev/null", "device": device_flag}
        return template.format_map(_Names(self, SIZES[size], given))

    def run(self, template: str, size: str, cores: int = 1, peer: str = "", device: str = "cpu") -> Cost:
        """Time a command, whose standard output goes to `stdout.log`."""
        command = self.command(template, size, "" if peer else f"--device={device}")
        return self._execute(command, cores, use_kaldi=peer == "Kaldi")

    def output(self, template: str, size: str) -> str:
        """Return what a command prints."""
        self.run(template, size)
        return (self.folder / "stdout.log").read_text().strip()

    def input(self, name: str, factor: float) -> str:
        """Return an input's name on the command line, making it first if need be."""
        template = MAKERS[name]
        is_table = "{table}" in template
        is_sized = not is_table and ("{tests}" in template or "{utterances}" in template)
        file = f"{name}.scp" if is_table else f"{name}.x{factor:.2g}" if is_sized else name
        if not (self.folder / file).exists():
            given = {"table": f"ark,scp:{name}.ark,{file}", "file": file, "device": ""}
            command = template.format_map(_Names(self, factor if is_sized else 1, given))
            print(f"making {file}", file=sys.stderr)
            self._execute(command, cores=1, use_kaldi=False)
        if name in PER_UTTERANCE and factor != 1:
            places = dict(line.split() for line in (self.folder / file).read_text().splitlines())
            keys = ((index, f"u{index % self.utterances(1)}") for index in range(self.utterances(factor)))
            file = self.write(
                f"{name}.x{factor:.2g}.scp", [f"u{index} {places[key]}" for index, key in keys if key in places]
            )
        return Table(f"scp:{file}") if is_table else file

    def utterances(self, factor: float) -> int:
        return max(round(UTTERANCES_PER_HOUR * self.hours * factor), 2 * UTTERANCES_PER_SPEAKER)

    def write(self, name: str, lines: list[str]) -> str:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return name

    def _execute(self, command: str, cores: int, use_kaldi: bool) -> Cost:
        """Run on the first `cores` cores, with Python as a user's installation has it."""
        allowed = sorted(os.sched_getaffinity(0))[:cores]
        path = [self.kaldi] * use_kaldi + [str(ROOT / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]
        env = os.environ | {
            "PATH": os.pathsep.join(path),
            "PYTHONPATH": str(ROOT),
            "OMP_NUM_THREADS": str(len(allowed)),
        }
        for variable in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            env.pop(variable, None)
        with open(self.folder / "stdout.log", "w") as stdout, open(self.folder / "stderr.log", "w+") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", command],
                cwd=self.folder,
                env=env,
                stdout=stdout,
                stderr=stderr,
                preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            if process.returncode:
                stderr.seek(0)
                sys.exit(f"this command failed in {self.folder}:\n{command}\n{stderr.read()[-2000:]}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


class _Names(dict[str, object]):
    """The values of a command's `{name}` fields at one size."""

    def __init__(self, workspace: Workspace, factor: float, given: dict[str, str]) -> None:
        hours = workspace.hours * factor
        super().__init__(
            given,
            generate=shlex.join([sys.executable, str(LOCAL / "generate.py")]),
            peers=shlex.join([sys.executable, str(LOCAL / "peers.py")]),
            audio=shlex.quote(workspace.audio),
            gaussians=workspace.gaussians,
            utterances=workspace.utterances(factor),
            frames=max(round(100_000 * hours), 10 * workspace.gaussians),
            tests=max(round(2500 * hours), 100),
        )
        self._workspace, self._factor = workspace, factor

    def __missing__(self, name: str) -> str:
        if name in MAKERS:
            return self._workspace.input(name, self._factor)
        return self._workspace.write(f"{name}.x{self._factor:.2g}", self._list(name))

    def _list(self, name: str) -> list[str]:
        """Return a list that labels or groups the utterances, or the sessions of the papers' scale."""
        count = self._workspace.utterances(self._factor)
        if name == "sessions":
            rng, keys = random.Random(0), [f"u{index}" for index in range(count)]
            return [
                f"s{index} {' '.join(rng.sample(keys, min(count, UTTERANCES_PER_SESSION)))}" for index in range(1800)
            ]
        prefix, count, classes = {
            "utt2spk": ("u", count, count // UTTERANCES_PER_SPEAKER),
            "spk2utt": ("u", count, count // UTTERANCES_PER_SPEAKER),
            "session2lang": ("s", 18_000, 12),
            "lang2session": ("s", 1800, 12),
            "session2spk": ("s", 1800, 300),
            "spk2session": ("s", 1800, 300),
        }[name]
        keys = [f"{prefix}{index}" for index in range(count)]
        if name.startswith(("utt", "session")):
            return [f"{key} c{index % classes}" for index, key in enumerate(keys)]
        return [f"c{index} {' '.join(keys[index::classes])}" for index in range(classes)]
