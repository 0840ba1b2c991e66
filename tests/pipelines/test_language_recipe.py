import csv
import os
import shlex
import signal
import subprocess
import time

import numpy as np
import pytest

from lidtools.io.scores import read_scores

SMALL = ["--num-gauss=8", "--rank=2", "--calibrate=false"]


@pytest.fixture(scope="module")
def recipe(root, corpora):
    return lambda work, *flags: [
        str(root / "egs/lid12/run.sh"),
        f"--corpora={corpora}",
        f"--work={work}",
        *SMALL,
        *flags,
    ]


@pytest.fixture(scope="module")
def finished(recipe, tmp_path_factory):
    """The work folder of a whole run, whose name a shell would misread, and its messages."""
    work = tmp_path_factory.mktemp("lid") / "work, $(touch hit) JOB"
    done = subprocess.run(recipe(work, "--nj=2", "--ranks=0,2"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return work, done.stderr


def table(work):
    with (work / "results.tsv").open() as file:
        return {(row["system"], row["condition"]): row for row in csv.DictReader(file, delimiter="\t")}


def assert_same_results(work, reference):
    assert table(work) and all(row["eer"] == table(reference)[key]["eer"] for key, row in table(work).items())
    ours, theirs = (read_scores(str(folder / "scores/wccn-llr/eval_3s")) for folder in (work, reference))
    np.testing.assert_allclose(ours.lookup(theirs.trials), theirs.values, rtol=2e-3, atol=2e-3)


def test_every_default_system_tells_the_languages_apart(finished):
    work, _ = finished
    for system in ("baseline", "nap-kernel", "wccn-kernel", "wccn-llr", "lfa"):
        assert float(table(work)[system, "eval_3s"]["eer"]) < 15
        assert (f"{system}-no-tnorm", "eval_10s") in table(work)
    for name in ("report.html", "plots/systems_eval_3s.png", "plots/rank_eval_3s.png"):
        assert (work / name).stat().st_size > 1000


def test_a_silent_test_keeps_its_trials_and_is_named(finished):
    work, messages = finished
    assert "cv_de_10" in messages
    scores = [line.split() for line in (work / "scores/wccn-llr/eval_3s").read_text().splitlines()]
    assert len(scores) == 5 * 36
    assert len({score for _, test, score in scores if test == "de-1x-000"}) == 1


def test_a_second_run_redoes_only_what_an_option_changes(finished, recipe, shell):
    work, _ = finished

    def redone(*flags):
        before = {log.name: log.stat().st_mtime_ns for log in (work / "log").glob("*.log")}
        shell(
            shlex.join(recipe(work, "--nj=2", "--ranks=0,2", "--systems=baseline,wccn-llr", "--stop-stage=4", *flags))
        )
        return {name for name, stamp in before.items() if (work / "log" / name).stat().st_mtime_ns != stamp}

    assert redone() == set()
    changed = redone("--rank=1")
    assert "raw.wccn-llr.log" in changed and all("wccn-llr" in name for name in changed)
    assert redone() == changed


def test_a_killed_run_resumes_to_the_same_result_with_other_jobs(finished, recipe, shell, tmp_path):
    command = recipe(tmp_path / "work", "--nj=3", "--ranks=", "--systems=wccn-llr")
    for moment in ("feats.test.1.log", "ubm.2.log", "raw.wccn-llr.log"):
        with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as process:
            while not (tmp_path / "work/log" / moment).exists():
                assert process.poll() is None
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGKILL)
    shell(shlex.join(command))
    assert_same_results(tmp_path / "work", finished[0])


def test_slurm_gives_the_same_table(finished, recipe, slurm, shell, tmp_path):
    command = recipe(tmp_path / "work", "--nj=2", "--ranks=", "--systems=wccn-llr", "--cmd=slurm.py --partition test")
    shell(f"SLURM_CONF={slurm} {shlex.join(command)}")
    assert_same_results(tmp_path / "work", finished[0])


@pytest.mark.parametrize("also", [[], ["settings"]])
def test_the_users_own_lists_are_not_taken_for_an_earlier_runs(shell, root, tmp_path, also):
    for folder in ("data/train", *also):
        (tmp_path / folder).mkdir(parents=True)
    lists = {"wav.scp": "a a.wav\nb b.wav\n", "utt2lang": "b fr\na en\nc de\n"}
    for name, text in lists.items():
        (tmp_path / "data/train" / name).write_text(text)
    result = shell(f"{root}/utils/run_lid.sh --train data/train --test data/train --work .", status=1)
    assert "would be overwritten" in result.stderr
    assert {path.name: path.read_text() for path in (tmp_path / "data/train").iterdir()} == lists


def test_conditions_keep_their_own_speakers_and_leave_no_figure_behind(shell, root, tmp_path):
    lists = {"wav.scp": "a a.wav\nb b.wav\n", "utt2lang": "a en\nb fr\n", "utt2spk": "a anna\nb ben\n"}
    lists |= {"eval_x.seg2utt": "1 a\n2 b\n", "eval_y.seg2utt": "1 b\n2 a\n"}
    (tmp_path / "in").mkdir()
    for name, text in lists.items():
        (tmp_path / "in" / name).write_text(text)
    command = f"{root}/utils/run_lid.sh --train in --test in --work work --nj 1 --systems baseline"
    shell(f"{command} --stop-stage 0")
    assert (tmp_path / "work/data/test/eval_y.seg2spk").read_text() == "1 ben\n2 anna\n"
    shell("rm in/eval_y.seg2utt; touch work/plots/{rank,systems}_eval_{x,y}.png")
    shell(f"{command} --stage 5 --stop-stage 5")
    assert os.listdir(tmp_path / "work/plots") == ["systems_eval_x.png"]


def test_utterances_that_utt2spk_lacks_are_sessions_of_their_own(shell, root, tmp_path, language_folders):
    shell("make-data-dir train a && make-data-dir test b && sed -i /^fr/d a/utt2spk && rm a/spk2utt")
    shell(f"{root}/utils/run_lid.sh --train a --test b --work w --stop-stage 0")
    assert (tmp_path / "w/data/train/session2lang").read_text().count(" fr\n") == 6
