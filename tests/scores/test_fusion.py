from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from lidtools.errors import InputError
from lidtools.scores import fusion
from lidtools.scores.metrics import Detection
from lidtools.scores.options import FoldOptions, FusionOptions
from lidtools.scores.tables import Scores, Trials

MULTICLASS = FusionOptions(method="multiclass")


def task(models, tests_each, seed=0):
    """A grid in which test i belongs to model i mod `models`, and one system's scores on it."""
    grid = Trials.grid([f"m{i}" for i in range(models)], [f"t{i}" for i in range(models * tests_each)])
    trials = replace(grid, is_target=grid.model_index == grid.test_index % models)
    return trials, Scores(grid, np.random.default_rng(seed).normal(2.0 * trials.is_target))


def test_logistic_fusion_recovers_the_true_llr():
    generator = np.random.default_rng(0)
    labels = np.arange(60000) < 15000
    clean = generator.normal(np.outer([2, 1], labels))
    scores = np.vstack([clean * [[1e-4], [50]] + [[3], [-1000]], np.full(60000, 0.1)])
    found = fusion.fit_fusion(scores, labels, FusionOptions()).llrs(scores)
    assert np.abs(found - ([2, 1] @ clean - 2.5)).mean() < 0.05


def test_logistic_fusion_minimises_the_cross_entropy():
    labels = np.arange(300) < 60
    scores = np.random.default_rng(1).normal(np.outer([1.5, 1], labels))
    best = minimize(lambda x: Detection(x[:2] @ scores + x[2], labels).cross_entropy(0.1), np.zeros(3), tol=1e-9).x
    found = fusion.fit_fusion(scores, labels, FusionOptions(prior=0.1, ridge=1e-6))
    np.testing.assert_allclose(np.r_[found.weights, found.offsets], best, atol=1e-3)


def test_multiclass_fusion_minimises_the_cross_entropy():
    truth = np.repeat([0, 1, 2], [20, 40, 90])
    scores = np.random.default_rng(2).normal(np.arange(3)[:, None] == truth, size=(2, 3, 150)) + np.c_[[1, 0, -2]]

    def loss(x):
        logs = log_softmax(np.tensordot(x[:2], scores, 1) + x[2:, None], axis=0)
        return -sum(logs[language, truth == language].mean() for language in range(3))

    best = minimize(loss, np.zeros(5), tol=1e-9).x
    found = fusion.fit_language_fusion(scores, truth, ("a", "b", "c"), FusionOptions(ridge=1e-6))
    np.testing.assert_allclose(np.r_[found.weights, found.offsets], best, atol=1e-3)


def test_separable_and_repeated_systems_give_modest_llrs():
    scores = np.array([[1.0, -1], [1, -1]])
    llrs = fusion.fit_fusion(scores, np.array([True, False]), FusionOptions()).llrs(scores)
    assert 1 < llrs[0] < 6 and -6 < llrs[1] < -1
    stack = np.eye(3)[None, :, :2]
    llrs = fusion.fit_language_fusion(stack, np.array([0, 1]), ("a", "b", "c"), MULTICLASS).llrs(stack)
    assert 1 < llrs[0, 0] < 8 and -8 < llrs[2, 0] < 0


def test_pair_splits_hold_out_both_speakers_once():
    model, test = np.indices((5, 5)).reshape(2, -1)
    splits = list(fusion.pair_splits(model, test, 5))
    assert (sum(held_out.astype(int) for _, held_out in splits) == 1).all()
    for train, held_out in splits:
        assert not {*model[train], *test[train]} & {*model[held_out], *test[held_out]}
        assert train.sum() == 9


def test_a_trial_is_calibrated_without_its_speakers():
    trials, system = task(12, 5)
    speaker = trials.test_index % 12
    others = ((trials.model_index == 0) | (speaker == 0) | (trials.model_index == 1) | (speaker == 1)) & (
        trials.test_index != 1
    )
    changed = Scores(system.trials, np.where(others, 9 - system.values, system.values))
    before, after = (fusion.cross_validate([s], trials, FusionOptions(), FoldOptions(4)) for s in (system, changed))
    assert before[1]
    assert before[0].values[1] == after[0].values[1]  # m0 against t1, whose speaker is m1's
    assert not np.allclose(before[0].values[~others], after[0].values[~others])
    assert Detection(before[0].values, trials.labels).calibration_loss() < 0.1


def test_languages_are_calibrated_without_the_tests_speaker():
    trials, system = task(3, 40)
    utt2spk = {test: f"s{i % 30}" for i, test in enumerate(trials.tests)}
    changed = Scores(system.trials, np.where(trials.test_index == 30, -9 * system.values, system.values))
    before, after = (
        fusion.cross_validate([s], trials, MULTICLASS, FoldOptions(), utt2spk)[0].matrix() for s in (system, changed)
    )
    assert (before[:, 0] == after[:, 0]).all()
    assert not np.allclose(before[:, 1:30], after[:, 1:30])


@pytest.mark.parametrize("options", [FusionOptions(), MULTICLASS])
def test_the_order_of_trials_does_not_matter(options):
    trials, system = task(6, 5)
    backwards = Trials(
        trials.models[::-1], trials.tests[::-1], 5 - trials.model_index, 29 - trials.test_index, trials.is_target
    )
    one, other = (fusion.cross_validate([system], t, options, FoldOptions(4))[0] for t in (trials, backwards))
    np.testing.assert_allclose(one.values, other.values, atol=1e-6)
    one, other = (fusion.apply_fusion(fusion.train_fusion([system], t, options), [system]) for t in (trials, backwards))
    np.testing.assert_allclose(one.values, other.values, atol=1e-6)


def test_too_few_speakers_get_equal_weights():
    trials, system = task(2, 3)
    fused, trained = fusion.cross_validate([system, system], trials, FusionOptions(), FoldOptions())
    assert not trained
    np.testing.assert_allclose(fused.values, system.values)


def test_raw_scores_are_never_mixed_with_llrs():
    """Two speakers have targets, so only the trials that involve both leave none to train on."""
    trials, system = task(6, 5)
    trials = trials.subset(trials.model_index < 2)
    raw = system.select(trials)
    fused, trained = fusion.cross_validate([raw], trials, FusionOptions(), FoldOptions())
    assert not trained
    np.testing.assert_allclose(fused.values, raw.values)


def test_systems_must_share_their_trials():
    _, system = task(3, 2)
    part = system.select(system.trials.subset(np.arange(1, 18)))
    with pytest.raises(InputError, match=r"system 1: .* 'm0 t0'"):
        fusion.apply_fusion(fusion.equal_weights(2), [part, system])
    with pytest.raises(InputError, match="2 systems, found 1"):
        fusion.apply_fusion(fusion.equal_weights(2), [system])


@pytest.mark.parametrize("options", [FusionOptions(), MULTICLASS])
@pytest.mark.parametrize("floor", [-1e5, -1e30])
@pytest.mark.parametrize("trial", [0, 1], ids=["target", "nontarget"])
def test_one_floored_score_does_not_cost_a_system_its_weight(options, floor, trial):
    trials, system = task(6, 200)
    other = task(6, 200, seed=1)[1]
    floored = Scores(system.trials, np.where(np.arange(len(trials)) == trial, floor, system.values))
    before, after = (fusion.train_fusion([first, other], trials, options).weights for first in (system, floored))
    np.testing.assert_allclose(after, before, rtol=0.2 if trial == 0 else 0.02)


@pytest.mark.parametrize("tested", [range(6), range(1, 6)], ids=["all", "one language without tests"])
def test_multiclass_fusion_takes_out_each_languages_own_level(tested):
    trials, system = task(6, 200)
    shifted = Scores(system.trials, system.values + 100 * np.array([1, -1, 0.5, 0, -0.5, 0.2])[trials.model_index])
    training = trials.subset(np.isin(trials.test_index % 6, tested))
    found = fusion.apply_fusion(fusion.train_fusion([shifted], training, MULTICLASS), [shifted]).matrix()
    assert np.mean(found.argmax(axis=0) == system.matrix().argmax(axis=0)) > 0.93
