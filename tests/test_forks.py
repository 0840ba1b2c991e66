import os
import signal

import numpy as np
import pytest
import soundfile

from lidtools import forks
from lidtools.errors import InputError


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr(forks, "_GROUPS_PER_ROUND", 7)


def test_results_keep_their_order_and_a_group_its_process():
    results = list(forks.forked_map(lambda n: (n, os.getpid(), bytes(n * 50_000)), range(30), lambda n: n // 2))
    assert [(n, len(data)) for n, _, data in results] == [(n, n * 50_000) for n in range(30)]
    workers = [pid for _, pid, _ in results]
    assert workers[::2] == workers[1::2] and len(set(workers[:14]) - {os.getpid()}) == 3


def test_an_error_or_a_killed_worker_reaches_the_caller():
    def refuse(n):
        raise InputError(f"not {n}")

    with pytest.raises(InputError, match="not 0"):
        list(forks.forked_map(refuse, range(5), int))
    with pytest.raises(ChildProcessError):
        list(forks.forked_map(lambda n: os.kill(os.getpid(), signal.SIGKILL), range(5), int))


@pytest.mark.parametrize(
    "name",
    ["extract-feats", "compute-mfcc-feats --sample-frequency=8000", "compute-lpcc-feats --sample-frequency=8000"],
)
def test_front_ends_give_the_same_on_any_number_of_cores(shell, tmp_path, name):
    bursts = np.random.default_rng(0).normal(size=(4, 24000)) * np.sin(np.arange(24000) / 400) ** 2 / 10
    for index, samples in enumerate(bursts):
        soundfile.write(tmp_path / f"{index}.wav", samples, 8000)
    (tmp_path / "wav.scp").write_text("r0 0.wav\nr1 cat 1.wav |\nr2 gone.wav\nr3 3.wav\n")
    (tmp_path / "segments").write_text("".join(f"r{r}-{s} r{r} {s} {s + 1}\n" for r in range(4) for s in range(3)))
    call = f"{name} --segments=segments --print-args=false"
    runs = [shell(f"OMP_NUM_THREADS={cores} {call} --max-errors=3 scp:wav.scp ark,t:-") for cores in (1, 2, 3)]
    assert runs[0] == runs[1] == runs[2] and "Done 9, skipped 3" in runs[0].stderr
    assert "key r2-0" in shell(f"OMP_NUM_THREADS=3 {call} scp:wav.scp ark:out", status=255).stderr
    assert not (tmp_path / "out").exists()
    if name == "extract-feats":
        assert "also an input" in shell(f"OMP_NUM_THREADS=3 {call} scp,p:wav.scp ark:0.wav", status=1).stderr
