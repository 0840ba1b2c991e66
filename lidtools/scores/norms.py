"""Score normalisation.

`impostor_scores` set the models against impostor utterances, `cohort_scores` set cohort models against the tests, and
`cohort_impostor_scores` set cohort models against the impostor utterances. A cohort may differ from key to key.
Statistics from fewer than three scores, or from equal scores, shift a score and do not scale it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, located
from lidtools.scores.options import AtnormOptions, SnormOptions
from lidtools.scores.tables import Scores, Trials, positions

MIN_SCORES_TO_SCALE = 3


def _scale(variance: Array, count: Array | int, magnitude: Array) -> Array:
    """The standard deviation, or 1 where it rests on too few scores or is rounding error beside `magnitude`."""
    return np.sqrt(np.where((count >= MIN_SCORES_TO_SCALE) & (variance > 1e-14 * magnitude), variance, 1.0))


def _moments(group: Array, values: Array, groups: int, top_n: int = 0) -> tuple[Array, Array]:
    """Mean and scale of each group's values, or of its `top_n` highest. Group -1 is ignored; an empty one has NaN."""
    group, values = group[group >= 0], values[group >= 0]
    if top_n:
        order = np.lexsort((-values, group))
        group, values = group[order], values[order]
        top = np.arange(len(group)) - np.searchsorted(group, np.arange(groups))[group] < top_n
        group, values = group[top], values[top]
    count = np.bincount(group, minlength=groups)
    divisor = np.where(count > 0, count, np.nan)
    mean = np.bincount(group, values, groups) / divisor
    variance = np.bincount(group, (values - mean[group]) ** 2, groups) / divisor
    return mean, _scale(variance, count, mean**2)


def _require(known: Array, keys: Sequence[str], what: str) -> None:
    if not known.all():
        raise InputError(
            f"found no {what} for {np.count_nonzero(~known)} of {len(keys)} keys, the first being "
            f"'{keys[int(known.argmin())]}'"
        )


def znorm(scores: Scores, impostor_scores: Scores, top_n: int = 0) -> Scores:
    """Standardise each score by its model's scores on impostor utterances."""
    trials, impostors = scores.trials, impostor_scores.trials
    group = positions(impostors.models, trials.models)[impostors.model_index]
    mean, scale = _moments(group, impostor_scores.values, len(trials.models), top_n)
    _require(~np.isnan(mean), trials.models, "scores of the model against impostor utterances")
    return Scores(trials, (scores.values - mean[trials.model_index]) / scale[trials.model_index])


def tnorm(scores: Scores, cohort_scores: Scores | None = None, top_n: int = 0) -> Scores:
    """Standardise each score by a cohort's scores on its test. Without a cohort, the other models are the cohort."""
    trials = scores.trials
    if cohort_scores is None:
        with located("T-norm without cohort scores (--cohort-scores)"):
            matrix = scores.matrix()
        return Scores(trials, tnorm_by_others(matrix)[trials.model_index, trials.test_index])
    cohort = cohort_scores.trials
    group = positions(cohort.tests, trials.tests)[cohort.test_index]
    mean, scale = _moments(group, cohort_scores.values, len(trials.tests), top_n)
    _require(~np.isnan(mean), trials.tests, "scores of cohort models against the test")
    return Scores(trials, (scores.values - mean[trials.test_index]) / scale[trials.test_index])


def tnorm_by_others(matrix: Array) -> Array:
    """T-norm a models x tests matrix, each model's cohort being all the other models."""
    others = len(matrix) - 1
    if others < 1:
        raise InputError(f"T-norm by the other models needs at least 2 models, found {len(matrix)}")
    centred = np.asarray(matrix, dtype=np.float64) - np.mean(matrix, axis=0, dtype=np.float64)
    squares = np.sum(centred**2, axis=0)
    mean = (centred.sum(axis=0) - centred) / others
    variance = (squares - centred**2) / others - mean**2
    return (centred - mean) / _scale(variance, others, squares)


def without_own_pairs(scores: Scores, utt2spk: Mapping[str, str] | None = None) -> Scores:
    """Drop the trials whose two keys are one speaker. A key that `utt2spk` lacks is its own speaker's name."""
    trials, speaker = scores.trials, utt2spk or {}
    names = np.unique([speaker.get(key, key) for key in trials.models + trials.tests], return_inverse=True)[1]
    keep = names[trials.model_index] != names[len(trials.models) + trials.test_index]
    return Scores(trials.subset(keep), scores.values[keep])


def ztnorm(
    scores: Scores,
    impostor_scores: Scores,
    cohort_scores: Scores,
    cohort_impostor_scores: Scores,
    utt2spk: Mapping[str, str] | None = None,
) -> Scores:
    """Z-norm the trials and the cohort's scores, then T-norm. A cohort speaker is never its own impostor."""
    cohort = znorm(cohort_scores, without_own_pairs(cohort_impostor_scores, utt2spk))
    return tnorm(znorm(scores, impostor_scores), cohort)


def snorm(scores: Scores, impostor_scores: Scores, cohort_scores: Scores, options: SnormOptions) -> Scores:
    """The mean of Z-norm and T-norm; adaptive where `options.top_n` keeps each side's highest scores."""
    z_side, t_side = znorm(scores, impostor_scores, options.top_n), tnorm(scores, cohort_scores, options.top_n)
    return Scores(scores.trials, (z_side.values + t_side.values) / 2)


def _table(scores: Scores, models: Sequence[str], tests: Sequence[str]) -> Array:
    """The models x tests matrix, with NaN for a pair without a score."""
    return scores.lookup(Trials.grid(models, tests)).reshape(len(models), len(tests))


def atnorm(
    scores: Scores,
    impostor_scores: Scores,
    cohort_scores: Scores,
    cohort_impostor_scores: Scores,
    options: AtnormOptions,
    utt2spk: Mapping[str, str] | None = None,
) -> Scores:
    """Adaptive T-norm (Sturim and Reynolds 2005).

    A model's cohort is the pool models whose scores on the impostor utterances are nearest its own, by mean absolute
    difference. A pool speaker's own utterances do not count.
    """
    trials, pool, utterances = scores.trials, sorted(cohort_scores.trials.models), impostor_scores.trials.tests
    profiles = _table(impostor_scores, trials.models, utterances)
    pool_profiles = _table(without_own_pairs(cohort_impostor_scores, utt2spk), pool, utterances)
    pool_scores = _table(cohort_scores, pool, trials.tests)
    _require(np.isfinite(profiles).sum(axis=1) > 0, trials.models, "scores of the model against impostor utterances")
    _require(np.isfinite(pool_profiles).sum(axis=1) > 0, pool, "scores of the cohort model against impostor utterances")
    values = np.empty(len(trials))
    ends = np.cumsum(np.bincount(trials.model_index, minlength=len(trials.models)))
    for profile, own in zip(profiles, np.split(np.argsort(trials.model_index), ends[:-1]), strict=True):
        distance = np.ma.masked_invalid(np.abs(pool_profiles - profile)).mean(axis=1).filled(np.inf)
        nearest = np.argsort(distance, kind="stable")[: options.cohort_size]
        cohort = pool_scores[np.ix_(nearest, trials.test_index[own])]
        column = np.where(np.isnan(cohort), -1, np.arange(len(own)))
        mean, scale = _moments(column.ravel(), cohort.ravel(), len(own))
        values[own] = (scores.values[own] - mean) / scale
    unscored = np.bincount(trials.test_index, np.isnan(values), len(trials.tests))
    _require(unscored == 0, trials.tests, "scores of the nearest cohort models against the test")
    return Scores(trials, values)


def cnorm(scores: Scores, impostor_scores: Scores, utt2channel: Mapping[str, str]) -> Scores:
    """Z-norm by the impostor utterances of the test's channel class, or by all where it has fewer than three."""
    trials, impostors = scores.trials, impostor_scores.trials
    utterances = trials.tests + impostors.tests
    _require(np.array([key in utt2channel for key in utterances]), utterances, "channel class")
    names, channel = np.unique([utt2channel[key] for key in utterances], return_inverse=True)
    model = positions(impostors.models, trials.models)[impostors.model_index]
    group = np.where(model < 0, -1, model * len(names) + channel[len(trials.tests) + impostors.test_index])
    groups = len(trials.models) * len(names)
    mean, scale = _moments(group, impostor_scores.values, groups)
    enough = np.bincount(group[group >= 0], minlength=groups) >= MIN_SCORES_TO_SCALE
    own = trials.model_index * len(names) + channel[trials.test_index]
    pooled = znorm(scores, impostor_scores).values
    return Scores(trials, np.where(enough[own], (scores.values - mean[own]) / scale[own], pooled))
