"""Fixtures for running tools, real Kaldi and the material that is not part of the repository."""

import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lidtools.cli.main import run_command

pytest_plugins = ["tests.slurm_cluster"]

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

Result = namedtuple("Result", "status stdout stderr")


def checked(result, status):
    assert "Traceback" not in result.stderr, result.stderr
    assert status is None or result.status == status, f"exit status {result.status}\n{result.stderr}"
    return result


def needs(present, reason):
    """Skip for a user who lacks something. CI provides everything, so there it is a failure."""
    if not present:
        (pytest.fail if os.environ.get("LIDTOOLS_NO_SKIPS") else pytest.skip)(reason)


def run_shell(command, cwd, env, stdin, status):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], cwd=cwd, env=env, input=stdin, capture_output=True, timeout=600
    )
    return checked(
        Result(done.returncode, *(text.decode(errors="replace") for text in (done.stdout, done.stderr))), status
    )


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def need():
    """need(condition, reason): skip without an optional program or extra."""
    return needs


@pytest.fixture(scope="session")
def tool_env():
    """The environment in which the checkout's tools are on the PATH."""
    path = [ROOT / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    return os.environ | {"PATH": os.pathsep.join(map(str, path))}


@pytest.fixture
def tool(tmp_path, monkeypatch, capfdbinary):
    """tool("name", *arguments, status=0): run in this process, in tmp_path. status=None accepts any."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        capfdbinary.readouterr()
        code = run_command([str(word) for word in words])
        return checked(Result(code, *(text.decode(errors="replace") for text in capfdbinary.readouterr())), status)

    return run


@pytest.fixture
def shell(tmp_path, tool_env):
    """shell("a | b", stdin=b"", status=0): run real processes under pipefail, in tmp_path."""
    return lambda command, stdin=b"", status=0: run_shell(command, tmp_path, tool_env, stdin, status)


@pytest.fixture
def kaldi(tmp_path, tool_env):
    """Like `shell`, with real Kaldi first on the PATH. `lidtools NAME` runs our tool of the same name."""
    folder = os.environ.get("KALDI_BIN", "")
    needs((Path(folder) / "copy-feats").is_file(), "set KALDI_BIN to the folder of Kaldi's binaries")
    links = tmp_path / ".kaldi"
    links.mkdir()
    # Kaldi's own environment may hold a Python too, which must not hide ours.
    (links / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (links / "python3").chmod(0o755)
    env = tool_env | {"PATH": os.pathsep.join([str(links), folder, tool_env["PATH"]])}
    return lambda command, stdin=b"", status=0: run_shell(command, tmp_path, env, stdin, status)


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora, protocols and reference files."""
    folder = Path(os.environ.get("LIDTOOLS_SHARED", ROOT.parent / "shared"))
    needs((folder / "reference").is_dir(), "set LIDTOOLS_SHARED to the folder of corpora and reference files")
    return folder
