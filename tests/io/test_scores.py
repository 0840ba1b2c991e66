import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidtools.errors import InputError
from lidtools.io.scores import read_labelled_scores, read_scores, read_trials, write_score_lines, write_scores
from lidtools.io.streams import FAILURE_MARK
from lidtools.scores.tables import Scores

TRIALS = "zoë t#1 target\nb t#1 nontarget\nb 試験 target\n"
keys = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / "list")

    return save


@pytest.mark.parametrize(
    "text",
    [
        TRIALS,
        "\ufeff" + TRIALS.replace("\n", "\r\n"),
        TRIALS.replace("\n", "\r"),
        TRIALS.replace(" ", "\t").rstrip(),
        "\n \n" + TRIALS.replace("\n", "  \n\n\ufeff"),
        TRIALS.replace("nontarget", "NONTARGET").replace(" target", " Target"),
        TRIALS.replace("nontarget", "imp").replace(" target", " tgt"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "ark:{}", "cat {} |"])
def test_trials_as_people_save_them(saved, text, form):
    trials = read_trials(form.format(saved(text)))
    assert [trials.name(i) for i in range(len(trials))] == ["zoë t#1", "b t#1", "b 試験"]
    assert trials.is_target.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_trials, "", "found none"),
        (read_trials, "a b target\n\na c maybe\n", "line 3: expected target or nontarget, found 'maybe'"),
        (read_trials, "a b target\na c\n", "line 2: expected 'model test target"),
        (read_trials, "a b\na c target\n", "line 2: expected 'model test',"),
        (read_trials, "a b\nc d\na b\n", "duplicate trial 'a b'"),
        (read_trials, "a b 目標\n", "line 1"),
        (read_trials, TRIALS.encode("utf-16"), "UTF-8"),
        (read_trials, "a" * 200_000, "longer than"),
        (read_scores, "a b 1\na c nan\n", "line 2: expected a finite number .* found 'nan'"),
        (read_scores, "a b 1e300\n", "finite"),
        (read_scores, "a b 1,5\n", "line 1: .* found 'a b 1,5'"),
        (read_scores, "a b 1\n" + FAILURE_MARK + "\n", "failed before its end"),
        (read_scores, "".join(f"a t{i} 1\n" for i in range(20000)) + "a b\n", "line 20001"),
        (read_labelled_scores, "a b 1\n", "--trials"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(saved, read, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_a_path_is_never_a_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("touch ran |").write_text("a b 1\n")
    assert read_scores(Path("touch ran |")).values.tolist() == [1]
    assert not Path("ran").exists()


@given(
    st.lists(keys, min_size=1, max_size=4, unique=True),
    st.lists(keys, min_size=1, max_size=4, unique=True),
    st.randoms(),
)
def test_scores_are_joined_by_key_after_a_round_trip(tmp_path, models, tests, random):
    values = [random.uniform(-1e3, 1e3) for _ in range(len(models) * len(tests))]
    scores = Scores.from_matrix(models, tests, np.array(values))
    order = np.array(random.sample(range(len(values)), len(values)))
    write_scores(str(tmp_path / "scores"), scores.select(scores.trials.subset(order)))
    np.testing.assert_allclose(read_scores(tmp_path / "scores").select(scores.trials).values, values, rtol=1e-7)


def test_a_score_that_is_no_number_is_not_written():
    with pytest.raises(InputError, match="'b t' is nan"):
        write_score_lines(io.BytesIO(), "ab", "tt", np.array([1, np.nan]))
