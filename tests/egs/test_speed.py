"""The benchmark, on a few seconds of data."""

import re
import shlex
import sys

import numpy as np
import soundfile

from lidtools.cli.flags import split_words
from lidtools.cli.registry import tools
from lidtools.cli.tool import Tool


def test_a_folder_of_audio_gives_every_table(shell, root, tmp_path):
    (tmp_path / "my audio").mkdir()
    noise = np.random.default_rng(0).normal(0, 0.1, 100_000) * np.sin(np.arange(100_000) / 2000) ** 4
    soundfile.write(tmp_path / "my audio" / "a.flac", noise, 16_000)
    tables = shell(
        f"{shlex.quote(str(root))}/egs/speed/run.py --work 'my work' --audio 'my audio' --kaldi '' --hours 0.04 "
        "--num-gauss 4 --repeats 1 --sizes usual tenfold --cases acc-stats start-up"
    ).stdout
    assert re.search(r"^\| acc-stats \| tenfold \| lidtools \| 1 \| [\d.]+ \| [\d.]+ \| [1-9]\d+ \|$", tables, re.M)
    assert re.search(r"^\| start-up \| fixed \| [\d.]+ \| import numpy \| [\d.]+ \| [\d.]+x \(", tables, re.M)
    assert re.search(r"^\| acc-stats \| [\d.]+x \(\w+ 11x\) \| [\d.]+x \(meets 1.2x\) \|$", tables, re.M)
    (usual,), (tenfold,) = (tmp_path.glob(f"my work/*/{name}") for name in ("feats.scp", "feats.x10.scp"))
    assert len(usual.read_text().splitlines()) == 14
    assert len(tenfold.read_text().splitlines()) == 144


def test_every_case_fits_its_tools_command_line(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "egs" / "speed" / "local")
    from cases import GROUPS, SOURCES

    del sys.modules["cases"]
    commands = [case.command for group in GROUPS.values() for case in group] + list(SOURCES.values())
    stages = [stage for command in commands for stage in re.sub(r"\{device\}", "", command).split(" | ")]
    for name, *words in (shlex.split(re.sub(r"\{[\w.]+\}", "1", stage)) for stage in stages):
        if name not in ("1", "head") and words != ["--help"]:
            assert name in tools()
            tool = Tool(name)
            assert tool.share_out(split_words(words, tool.flags)[1])
