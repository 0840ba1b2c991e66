"""The quick start on a miniature set of prompts, and its download with stand-ins for apt-get and curl."""

import shlex
import tarfile

import numpy as np
import soundfile
from scipy.signal import lfilter

RATE = 8000
LANGUAGES = ["en", "es", "fr", "it", "ru"]


def prompt(language, number):
    """Two seconds of a made-up language: its own two vowels, in turn, at its own pace."""
    rng = np.random.default_rng([language, number])
    time = np.arange(2 * RATE) / RATE
    swing = np.sin(2 * np.pi * (2 + 1.5 * language) * time)
    vowels = [
        lfilter([1], [1, -1.9 * np.cos(2 * np.pi * formant / RATE), 0.9], rng.standard_normal(len(time)))
        for formant in (500 + 200 * language, 2800 - 300 * language)
    ]
    return 0.02 * swing * np.where(swing > 0, *vowels)


def test_the_recipe_prints_its_table_and_identifies_a_call(shell, root, tmp_path):
    for index, language in enumerate(LANGUAGES):
        (folder := tmp_path / "my prompts" / language).mkdir(parents=True)
        for number in range(48):
            soundfile.write(folder / f"{number}.wav", prompt(index, number), RATE)
    script = shlex.quote(str(root / "egs/asterisk/run.sh"))
    output = shell(
        f"{script} --corpora 'my prompts' --work 'my work' --nj 1 --num-gauss 4 --rank 2 --systems wccn-llr"
    ).stdout
    (row,) = [line.split() for line in output.splitlines() if line.startswith("wccn-llr ")]
    assert len(row) == 3 and max(map(float, row[1:])) < 15
    answers = [line.split()[:2] for line in output.splitlines() if line.startswith("examples/")]
    assert answers == [[f"examples/{language}.wav", language] for language in LANGUAGES]


def test_download_turns_to_the_tarball_and_leaves_no_partial_language(shell, root, tmp_path):
    (tmp_path / "hello.wav").write_bytes(b"sound")
    with tarfile.open(tmp_path / "en.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "hello.wav", "hello.wav")
    (fakes := tmp_path / "fakes").mkdir()
    tarball = shlex.quote(str(tmp_path / "en.tar.gz"))
    for name, body in {
        "apt-get": "exit 100",
        "curl": f'case "$*" in *-en-wav-*) cat {tarball};; *) exit 22;; esac',
    }.items():
        (fakes / name).write_text(f"#!/bin/sh\n{body}\n")
        (fakes / name).chmod(0o755)
    script = shlex.quote(str(root / "egs/asterisk/local/download.sh"))
    assert "sounds-fr-wav" in shell(f'PATH="$PWD/fakes:$PATH" {script} prompts en fr', status=1).stderr
    assert [path.name for path in sorted((tmp_path / "prompts").rglob("*"))] == ["en", "hello.wav"]
