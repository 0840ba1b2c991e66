from dataclasses import replace

import numpy as np
import pytest

from lidtools.errors import InputError
from lidtools.scores.bootstrap import Bootstrap, speaker_draws
from lidtools.scores.evaluation import Estimate
from lidtools.scores.metrics import Detection
from lidtools.scores.options import BootstrapOptions, CostOptions
from lidtools.scores.speakers import trial_speakers
from lidtools.scores.tables import Trials

METRICS = {
    "eer": lambda d: d.eer(),
    "rocch": lambda d: d.rocch_eer(),
    "rel_chg": lambda d: d.rel_chg(CostOptions(p_target=0.1)),
    "calibration": lambda d: d.calibration_loss(0.1),
}


def speaker_trials(speakers, tests_each):
    """Two models a speaker."""
    grid = Trials.grid([f"m{i}" for i in range(2 * speakers)], [f"t{i}" for i in range(speakers * tests_each)])
    return replace(grid, is_target=grid.model_index % speakers == grid.test_index % speakers)


def test_replicates_equal_the_metrics_of_repeated_trials():
    trials, options = speaker_trials(6, 4), BootstrapOptions(replicates=20)
    scores = np.random.default_rng(0).normal(1.5 * trials.labels).round(1)
    speakers = trial_speakers(trials)
    assert speakers.count == 6
    found = Bootstrap(speakers, trials.labels, options).replicates(Detection(scores, trials.labels), METRICS)
    for replicate, draw in enumerate(next(speaker_draws(6, options, 1)).astype(int)):
        times = np.where(trials.labels, 1, draw[speakers.model]) * draw[speakers.test]
        repeated = Detection(scores.repeat(times), trials.labels.repeat(times))
        for name, metric in METRICS.items():
            assert found[name][replicate] == pytest.approx(metric(repeated))


def test_intervals_cover_the_truth_despite_speaker_effects():
    trials, options = speaker_trials(30, 4), BootstrapOptions(replicates=200)
    bootstrap, covered = Bootstrap(trial_speakers(trials), trials.labels, options), 0
    generator = np.random.default_rng(0)
    for _ in range(40):
        effects = generator.normal(0, 0.8, (30, 30))
        effects = np.triu(effects) + np.triu(effects, 1).T
        scores = generator.normal(2 * trials.labels + effects[trials.model_index % 30, trials.test_index % 30], 0.6)
        replicates = bootstrap.replicates(Detection(scores, trials.labels), {"eer": Detection.eer})
        low, high = Estimate(np.median(replicates["eer"]), replicates["eer"]).interval(0.95)
        covered += low <= 0.1587 <= high  # the normal tail beyond half of d' = 2
        assert high - low < 0.25
    assert covered >= 35


def test_models_with_several_speakers_are_languages():
    trials = speaker_trials(3, 4)
    speakers = trial_speakers(trials, {test: f"s{i % 6}" for i, test in enumerate(trials.tests)})
    assert speakers.count == 6
    assert (speakers.model == speakers.test).all()
    with pytest.raises(InputError, match="'t1'"):
        trial_speakers(trials, {"t0": "s"})


def test_draws_do_not_depend_on_the_size_of_a_block():
    whole, parts = (np.vstack(list(speaker_draws(7, BootstrapOptions(25), width))) for width in (1, 1_000_000))
    np.testing.assert_array_equal(whole, parts)
    assert (whole.sum(axis=1) == 7).all()
