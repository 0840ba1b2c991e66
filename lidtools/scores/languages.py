"""Language detection: detection LLRs, Cavg and confusion. Matrices are L languages x T tests."""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.scores.tables import Trials

OUT_OF_SET = -1


def true_languages(trials: Trials) -> Array:
    """Return, for each test, the model of its one target trial, or OUT_OF_SET where it has none."""
    tests = trials.test_index[trials.labels]
    counts = np.bincount(tests, minlength=len(trials.tests))
    if counts.max(initial=0) > 1:
        raise InputError(
            f"expected one language for each test, found {counts.max()} target trials for "
            f"'{trials.tests[counts.argmax()]}'"
        )
    truth = np.full(len(trials.tests), OUT_OF_SET)
    truth[tests] = trials.model_index[trials.labels]
    return truth


def detection_llrs(log_likelihoods: Array) -> Array:
    """Set each language against the mean likelihood of the others: l_i - log(sum_{j != i} exp(l_j) / (L - 1))."""
    count = len(log_likelihoods)
    if count < 2:
        raise InputError(f"expected at least 2 languages, found {count}")
    nothing = np.full_like(log_likelihoods[:1], -np.inf)
    before = np.logaddexp.accumulate(np.concatenate([nothing, log_likelihoods[:-1]]))
    after = np.logaddexp.accumulate(np.concatenate([nothing, log_likelihoods[:0:-1]]))[::-1]
    return log_likelihoods - np.logaddexp(before, after) + np.log(count - 1)


def _check(truth: Array, p_out_of_set: float) -> None:
    spoken = len(np.unique(truth[truth != OUT_OF_SET]))
    if spoken < 2:
        raise InputError(f"expected tests in at least 2 of the target languages, found {spoken}")
    if p_out_of_set and OUT_OF_SET not in truth:
        raise InputError("the open-set cost needs out-of-set tests, but every test has a target trial")


def cavg(
    scores: Array, truth: Array, threshold: float = 0.0, p_out_of_set: float = 0.0, weights: Array | None = None
) -> Array:
    """NIST's average cost, with false alarms counted per pair of languages:

        Cavg = mean_T [0.5 Pmiss(T) + (0.5 - P_oos) mean_{N != T} Pfa(T, N) + P_oos Pfa(T, oos)]

    A language without tests is left out. `weights` (R x T) counts each test in R bootstrap replicates.
    """
    _check(truth, p_out_of_set)
    weights = np.ones(len(truth)) if weights is None else weights
    accepted = (scores > threshold).astype(np.float64)
    groups = [truth == language for language in (*range(len(scores)), OUT_OF_SET)]
    sizes = np.stack([weights[..., group].sum(axis=-1) for group in groups], axis=-1)
    present = sizes[..., :-1] > 0
    count = present.sum(axis=-1)
    # rates[..., n, t]: the share of language n's tests that detector t accepts
    rates = np.stack([weights[..., group] @ accepted[:, group].T for group in groups], axis=-2)
    rates *= present[..., None, :] / np.maximum(sizes, 1e-300)[..., None]
    hits = np.einsum("...ii->...", rates[..., :-1, :])
    false_alarms = rates[..., :-1, :].sum(axis=(-2, -1)) - hits
    with np.errstate(divide="ignore", invalid="ignore"):
        total = 0.5 * (count - hits) + (0.5 - p_out_of_set) * false_alarms / (count - 1)
        total += p_out_of_set * rates[..., -1, :].sum(axis=-1)
        return np.where((count > 1) & ((sizes[..., -1] > 0) | (p_out_of_set == 0)), total / count, np.nan)[()]


def min_cavg(scores: Array, truth: Array, p_out_of_set: float = 0.0) -> float:
    """Cavg at the best single threshold for all languages."""
    _check(truth, p_out_of_set)
    spoken = np.unique(truth[truth != OUT_OF_SET])
    _, group, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    false_alarm = np.where(truth == OUT_OF_SET, p_out_of_set, (0.5 - p_out_of_set) / (len(spoken) - 1))
    # What accepting each trial adds to the 0.5 that rejecting all of them costs.
    change = (np.where(spoken[:, None] == truth, -0.5, false_alarm) / sizes[group] / len(spoken)).ravel()
    _, rank = np.unique(-scores[spoken].ravel(), return_inverse=True)
    return max(0.0, 0.5 + min(0.0, float(np.bincount(rank, change).cumsum().min())))


def _top_shares(scores: Array) -> Array:
    """One vote per test for its best language, shared among ties."""
    best = scores == scores.max(axis=0)
    return best / best.sum(axis=0)


def confusion(scores: Array, truth: Array) -> Array:
    """Count the in-set tests by true language (rows) and top-scoring language (columns)."""
    return (np.arange(len(scores))[:, None] == truth) @ _top_shares(scores).T


def accuracy(scores: Array, truth: Array) -> float:
    """The share of in-set tests whose top-scoring language is the true one."""
    counts = confusion(scores, truth)
    return float(np.trace(counts) / counts.sum())
