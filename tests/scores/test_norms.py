import numpy as np
import pytest

from lidtools.errors import InputError
from lidtools.scores import norms
from lidtools.scores.options import AtnormOptions, SnormOptions
from lidtools.scores.tables import Scores

MODELS, TESTS, COHORT = ([f"{prefix}{i}" for i in range(n)] for prefix, n in [("m", 4), ("t", 5), ("c", 9)])
RAW, Z, T, ZT = (np.random.default_rng(n * m).normal(3, 2, (n, m)) for n, m in [(4, 5), (4, 9), (9, 5), (9, 9)])


def shuffled(models, tests, matrix):
    """The same table with its keys and its lines in another order."""
    table = Scores.from_matrix(models[::-1], tests[::-1], matrix[::-1, ::-1])
    return table.select(table.trials.subset(np.random.default_rng(1).permutation(matrix.size)))


SCORES = Scores.from_matrix(MODELS, TESTS, RAW)
SIDES = shuffled(MODELS, COHORT, Z), shuffled(COHORT, TESTS, T), shuffled(COHORT, COHORT, ZT)


def standard(values, reference, axis):
    return (values - np.nanmean(reference, axis, keepdims=True)) / np.nanstd(reference, axis, keepdims=True)


def test_z_t_and_s_norm():
    z, t = standard(RAW, Z, 1), standard(RAW, T, 0)
    np.testing.assert_allclose(norms.znorm(SCORES, SIDES[0]).matrix(), z)
    np.testing.assert_allclose(norms.tnorm(SCORES, SIDES[1]).matrix(), t)
    np.testing.assert_allclose(norms.snorm(SCORES, *SIDES[:2], SnormOptions()).matrix(), (z + t) / 2)


def test_adaptive_snorm():
    expected = (standard(RAW, np.sort(Z, 1)[:, -4:], 1) + standard(RAW, np.sort(T, 0)[-4:], 0)) / 2
    np.testing.assert_allclose(norms.snorm(SCORES, *SIDES[:2], SnormOptions(top_n=4)).matrix(), expected)


def test_ztnorm_leaves_out_a_speakers_own_pair():
    expected = standard(standard(RAW, Z, 1), standard(T, np.where(np.eye(9), np.nan, ZT), 1), 0)
    np.testing.assert_allclose(norms.ztnorm(SCORES, *SIDES).matrix(), expected)
    utterances = [f"{speaker}-a" for speaker in COHORT]
    renamed = shuffled(MODELS, utterances, Z), SIDES[1], shuffled(COHORT, utterances, ZT)
    found = norms.ztnorm(SCORES, *renamed, dict(zip(utterances, COHORT, strict=True)))
    np.testing.assert_allclose(found.matrix(), expected)


def test_atnorm():
    found = norms.atnorm(SCORES, *SIDES, AtnormOptions(cohort_size=4)).matrix()
    for model in range(4):
        distance = [np.delete(np.abs(ZT[c] - Z[model]), c).sum() for c in range(9)]
        np.testing.assert_allclose(found[model], standard(RAW[model], T[np.argsort(distance)[:4]], 0)[0])


def test_cnorm_falls_back_on_a_thin_channel():
    channels = dict(zip(COHORT + TESTS, "aaaabbbbc" + "abacd", strict=True))
    columns = [slice(0, 4), slice(4, 8), slice(0, 4), slice(None), slice(None)]
    expected = np.hstack([standard(RAW[:, [test]], Z[:, own], 1) for test, own in enumerate(columns)])
    np.testing.assert_allclose(norms.cnorm(SCORES, SIDES[0], channels).matrix(), expected)


def test_tnorm_by_the_other_models():
    expected = np.vstack([standard(RAW[i], np.delete(RAW, i, 0), 0) for i in range(4)])
    np.testing.assert_allclose(norms.tnorm(SCORES).matrix(), expected)
    three = RAW[:3]
    np.testing.assert_allclose(norms.tnorm_by_others(three), three - (three.sum(axis=0) - three) / 2)


def test_equal_cohort_scores_only_shift():
    matrix = np.array([[0.1, 0.1], [0.1, 0.1], [0.1, 0.1], [0.1, 7.1]])
    np.testing.assert_allclose(norms.tnorm_by_others(matrix)[3], [0, 7], atol=1e-12)
    flat = Scores.from_matrix(MODELS, COHORT, np.full((4, 9), 0.1))
    np.testing.assert_allclose(norms.znorm(SCORES, flat).matrix(), RAW - 0.1)


def test_gaps_are_named():
    with pytest.raises(InputError, match="'m0 t0' is missing"):
        norms.tnorm(SCORES.select(SCORES.trials.subset(np.arange(1, 20))))
    with pytest.raises(InputError, match="'m3'"):
        norms.znorm(SCORES, shuffled(MODELS[:3], COHORT, Z[:3]))
    with pytest.raises(InputError, match="'t4'"):
        norms.tnorm(SCORES, shuffled(COHORT, TESTS[:4], T[:, :4]))
    with pytest.raises(InputError, match="'t4'"):
        norms.atnorm(SCORES, SIDES[0], shuffled(COHORT, TESTS[:4], T[:, :4]), SIDES[2], AtnormOptions())
