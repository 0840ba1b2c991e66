import numpy as np
import pytest

from lidtools.errors import InputError
from lidtools.scores.languages import accuracy, cavg, confusion, detection_llrs, min_cavg

TRUTH = np.array([0, 0, 1, 1, 1, 1, 2, -1, -1])
SCORES = np.array(
    [
        [2, -1, 1, -1, -1, -1, -1, 1, -1],
        [-1, 1, 2, 1, 1, -2, -1, -1, -1],
        [-1, -1, -1, -1, -1, -3, 1, 1, 1],
    ],
    dtype=float,
)


def test_cavg_by_hand():
    # Detector 0 misses 1/2, accepts 1/4 of language 1 and 1/2 of the out-of-set tests.
    # Detector 1 misses 1/4 and accepts 1/2 of language 0. Detector 2 accepts only its own and all out-of-set tests.
    closed = (0.5 / 2 + 0.25 / 4) + (0.5 / 4 + 0.25 / 2)
    opened = (0.5 / 2 + 0.15 / 4 + 0.2 / 2) + (0.5 / 4 + 0.15 / 2) + 0.2
    assert cavg(SCORES, TRUTH) == pytest.approx(closed / 3)
    assert cavg(SCORES, TRUTH, p_out_of_set=0.2) == pytest.approx(opened / 3)


def test_a_language_without_tests_is_left_out():
    assert cavg(np.vstack([SCORES, np.ones(9)]), TRUTH, 0, 0.2) == pytest.approx(cavg(SCORES, TRUTH, 0, 0.2))


def test_weights_repeat_tests():
    weights = np.array([[2, 1, 0, 3, 1, 1, 0, 1, 2], [1, 1, 0, 0, 0, 0, 0, 1, 1]])
    found = cavg(SCORES, TRUTH, 0, 0.2, weights.astype(float))
    assert found[0] == pytest.approx(cavg(SCORES.repeat(weights[0], axis=1), TRUTH.repeat(weights[0]), 0, 0.2))
    assert np.isnan(found[1])


@pytest.mark.parametrize("p_out_of_set", [0, 0.2])
def test_min_cavg_is_the_best_threshold(p_out_of_set):
    scores = SCORES + np.random.default_rng(0).integers(2, size=SCORES.shape)
    best = min(cavg(scores, TRUTH, threshold, p_out_of_set) for threshold in range(-5, 5))
    assert min_cavg(scores, TRUTH, p_out_of_set) == pytest.approx(best)


def test_open_set_needs_out_of_set_tests():
    with pytest.raises(InputError, match="out-of-set"):
        cavg(SCORES[:, :7], TRUTH[:7], p_out_of_set=0.2)


def test_confusion_shares_ties():
    assert confusion(SCORES, TRUTH).tolist() == [[1, 1, 0], [1, 3, 0], [0, 0, 1]]
    assert accuracy(np.zeros((3, 9)), TRUTH) == pytest.approx(1 / 3)


def test_detection_llrs():
    expected = [SCORES[i] - np.log(np.exp(np.delete(SCORES, i, 0)).mean(axis=0)) for i in range(3)]
    np.testing.assert_allclose(detection_llrs(SCORES), expected, atol=1e-12)
    assert detection_llrs(np.array([5000.0, 0, 0]))[0] == pytest.approx(5000)
