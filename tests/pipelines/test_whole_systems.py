"""train-lid and the experiment script are two routes to one system."""

import shlex

import numpy as np
import pytest

from lidtools.io.audio_tables import read_utterances
from lidtools.io.scores import read_scores
from lidtools.systems.language import LanguageModel
from tests.pretrained.test_encoder import whisper  # noqa: F401


@pytest.fixture
def run_lid(language_folders, tool, shell, root):
    for name in ("train", "test"):
        tool("make-data-dir", name, f"data/{name}")
    script = shlex.quote(str(root / "utils/run_lid.sh"))
    return lambda flags: shell(
        f"{script} --train data/train --test data/test --work work --nj 1 --stage 4 --stop-stage 4 {flags}"
    )


def assert_same_scores(model, raw):
    model, theirs = LanguageModel.load(model), read_scores(raw)
    ours = {
        f"eval/{key}": model.scores(model.statistics(audio.track(), key)) for key, audio in read_utterances("data/test")
    }
    assert theirs.trials.models == model.languages and len(ours) == 15
    np.testing.assert_allclose(np.hstack([ours[test] for test in theirs.trials.tests]), theirs.matrix(), atol=2e-3)


def test_best_gives_the_scores_of_train_lid(run_lid, tool):
    run_lid("--systems best --num-gauss 4")
    tool("train-lid", "--num-gauss=8", "data/train", "model")
    assert_same_scores("model", "work/raw/best")
    assert float(tool("compute-eer", "--trials=work/trials/eval", "work/scores/best/eval").stdout) < 10


def test_pretrained_gives_the_scores_of_train_lid_with_an_encoder(run_lid, tool, whisper, tmp_path):  # noqa: F811
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/extract-encoder-feats.conf").write_text(f"--encoder={whisper[0]}\n")
    run_lid("--systems pretrained --conf conf")
    tool("train-lid", f"--encoder={whisper[0]}", "data/train", "model")
    assert_same_scores("model", "work/raw/pretrained")
