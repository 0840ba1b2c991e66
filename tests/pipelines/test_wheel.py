"""The wheel, installed into an environment of its own and used outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from lidtools.cli.manuals import PLACES, commands


@pytest.fixture(scope="module")
def prefix(root, tmp_path_factory):
    source, prefix = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("prefix")
    for name in ("lidtools", "utils"):
        shutil.copytree(root / name, source / name)
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE", "MANIFEST.in"):
        shutil.copy(root / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "."], cwd=source, check=True)
    venv.create(prefix, symlinks=True)
    python = prefix / "bin/python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", "--no-index", *source.glob("*.whl")], check=True)
    # The dependencies are borrowed, so that the test needs no network.
    (next(prefix.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return prefix


@pytest.fixture
def installed(prefix, shell):
    return lambda command: shell(f"unset PYTHONPATH; export PATH={prefix}/bin:{os.defpath}; {command}").stdout


def test_every_command_comes_with_its_manual_and_completion(prefix):
    for name in commands():
        assert os.access(prefix / "bin" / name, os.X_OK)
        assert all(name in (prefix / place.format(name)).read_text().replace("\\", "") for place in PLACES.values())


def test_man_finds_the_page(installed, need):
    need(shutil.which("man"), "needs man")
    page = " ".join(installed("man score-wccn-llr").split())
    assert "--trials" in page and "e.g.: score-wccn-llr" in page


def test_bash_completes_tools_and_flags(prefix, installed):
    def complete(*words):
        return installed(
            f". {prefix}/{PLACES['bash'].format(words[0])}; "
            f"COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}; "
            f"$(complete -p {words[0]} | grep -o '_shtab[^ ]*'); echo ${{COMPREPLY[*]}}"
        ).split()

    assert complete("lidtools", "score-wccn") == ["score-wccn-llr"]
    assert complete("score-wccn-llr", "--ra") == ["--rank"]


def test_the_experiment_script_runs_from_the_wheel(prefix, installed, language_folders):
    assert installed("lidtools --utils").startswith(str(prefix))
    printed = installed(
        "make-data-dir train data/train && make-data-dir test data/test && $(lidtools --utils)/run_lid.sh "
        "--train data/train --test data/test --work exp --num-gauss 8 --ranks '' --systems baseline"
    )
    assert float(printed.splitlines()[1].split()[1]) < 15
