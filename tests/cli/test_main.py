"""The command-line contract, on one tool that stands for all."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest

from lidtools.io.tables import read_table, write_table


@pytest.fixture(autouse=True)
def table(tmp_path):
    with write_table(f"ark:{tmp_path}/in.ark") as writer:
        for key in range(40):
            writer.write(f"u{key}", np.full((1000, 8), key))


@pytest.mark.parametrize(
    "flags",
    [
        ["--delta-order=1"],
        ["--delta_order=1"],
        ["--delta-order", "1"],
        ["--config=one"],
        ["--config=three", "--config", "one"],
        ["--delta-order=1", "--config=three"],
    ],
)
def test_ways_to_give_a_flag(tool, tmp_path, flags):
    (tmp_path / "one").write_bytes(b"\xef\xbb\xbf# Why.\r\n\r\n--delta_order = 1  # So.\r\n--print-args\r\n")
    (tmp_path / "three").write_text("--delta-order 3")
    tool("add-deltas", *flags, "ark:in.ark", "ark:out")
    assert next(read_table("ark:out"))[1].shape == (1000, 16)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--compres", "ark:in.ark", "ark:out"], "did you mean --compress?"),
        (["--compress=maybe", "ark:in.ark", "ark:out"], "true or false"),
        (["--compression-method=9", "ark:in.ark", "ark:out"], "at most 7"),
        (["ark:in.ark", "ark:out", "--compression-method"], "needs a value"),
        (["ark:in.ark"], "the usage is"),
        (["ark:in.ark", "ark:out", "ark:more"], "the usage is"),
        (["ark:in.ark", "out"], "expected a wspecifier"),
        (["--write-num-frames=ark:./out", "ark:in.ark", "ark:out"], "two outputs"),
        (["ark:in.ark", "ark,scp:out.ark, out.scp"], "with a space"),
        (["ark:in.ark", "ark: | gzip"], "with a space"),
        (["ark:in.ark", "scp:echo u0 in.ark:3 |"], "use ark,scp:"),
        (["--max-errors=" + "9" * 30, "ark:in.ark", "ark:out"], "18 digits"),
        ([], "Usage:"),
    ],
)
def test_usage_errors_exit_1(tool, tmp_path, words, cause):
    assert cause in tool("copy-feats", *words, status=1).stderr
    assert os.listdir(tmp_path) == ["in.ark"]


def test_a_closed_pipe_is_quiet(shell):
    assert shell("copy-feats --print-args=false ark:in.ark ark,t:- | head -c 2", status=141)[1:] == ("u0", "")


def test_a_full_disk_is_an_error(shell, tmp_path):
    assert "No space left" in shell("copy-feats ark:in.ark ark:- >/dev/full", status=255).stderr
    assert (
        "out.ark: File too large"
        in shell("ulimit -f 100; copy-feats ark:in.ark ark,scp:out.ark,out.scp", status=255).stderr
    )
    assert os.listdir(tmp_path) == ["in.ark"]


def test_a_failure_upstream_leaves_no_file_downstream(shell, tmp_path):
    result = shell("head -c 500000 in.ark | copy-feats ark:- ark:- | copy-feats ark:- ark:out", status=255)
    assert "truncated" in result.stderr and "failed before its end" in result.stderr
    assert os.listdir(tmp_path) == ["in.ark"]


def test_a_text_stream_that_breaks_off_is_not_taken_for_whole(shell, tmp_path):
    result = shell(r"printf 'a 1\n\0\n' | copy-list - - | copy-list - out", status=255)
    assert "failed before its end" in result.stderr
    assert os.listdir(tmp_path) == ["in.ark"]


def test_a_killed_tool_leaves_nothing(tmp_path, tool_env):
    with subprocess.Popen(
        ["copy-feats", "ark:-", "ark:out"], cwd=tmp_path, env=tool_env, stdin=subprocess.PIPE
    ) as process:
        process.stdin.write((tmp_path / "in.ark").read_bytes())
        while len(os.listdir(tmp_path)) < 2:
            time.sleep(0.01)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert os.listdir(tmp_path) == ["in.ark"]


def test_a_command_of_a_script_cannot_swallow_the_script(shell, tmp_path):
    lines = "a cat >/dev/null; echo [ 1 ] |\n" + " " * 200_000 + "\nb echo [ 2 ] |\n"
    shell("copy-feats scp:- ark:out", stdin=lines.encode())
    assert list(dict(read_table(f"ark:{tmp_path}/out"))) == ["a", "b"]
    assert shell("copy-feats 'ark:cat |' ark,t:-", stdin=b"a [ 1 ]").stdout.split() == ["a", "[", "1", "]"]


def test_a_name_that_a_script_cannot_hold_is_an_error(shell, tmp_path):
    assert "as utf-8" in shell(r"copy-feats ark:in.ark ark,scp:$'caf\xe9.ark',out.scp", status=255).stderr
    assert os.listdir(tmp_path) == ["in.ark"]


@pytest.mark.parametrize(("output", "cause"), [("ark:|", "expected a command"), ("ark:new/", "No such file")])
def test_an_output_with_a_part_left_out_is_refused(tool, tmp_path, output, cause):
    assert cause in tool("copy-feats", "ark:in.ark", output, status=255).stderr
    assert os.listdir(tmp_path) == ["in.ark"]


def test_closed_standard_streams(shell, tmp_path):
    shell("copy-feats ark:in.ark ark:out <&- >&- 2>&-")
    assert (tmp_path / "out").read_bytes() == (tmp_path / "in.ark").read_bytes()
    assert "standard output" in shell("copy-feats ark:in.ark ark:- >&-", status=255).stderr
    assert "empty" in shell("copy-feats ark:- ark:out <&-", status=255).stderr


def test_an_output_is_not_blamed_for_a_full_scratch_disk(shell, tmp_path):
    (tmp_path / "last").write_text("segment u39 u0 u1 u2 u3 u4\n")
    error = shell("ulimit -f 100; pool-feats last 'ark:cat in.ark |' ark:pooled.ark", status=255).stderr
    assert "File too large" in error and "pooled.ark" not in error


def test_allow_empty_covers_a_share_of_the_tests_but_not_training_data(tool, tmp_path):
    for name, text in {"none": "", "models": "a [ 1 0 ]\nb [ 0 1 ]\n", "trials": "a elsewhere\n"}.items():
        (tmp_path / name).write_text(text)
    assert "empty" in tool("est-vector-norm", "--allow-empty", "ark:none", "norm", status=255).stderr
    scoring = ("score-kernel", "--trials=trials", "ark:models", "ark:models", "-")
    assert "no test of the trial list" in tool(*scoring, status=255).stderr
    assert tool(*scoring, "--allow-empty").stdout == ""
