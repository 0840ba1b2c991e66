"""Binary and multiclass logistic regression on a few scores, by Newton's method.

Both minimise a class-balanced cross-entropy plus `ridge / (2 n)` times the squared weights of the standardised scores,
where n counts the trials that carry the evidence. So separable or tiny data gives finite, modest weights. Scores far
outside the bulk, such as a floor given to failed trials, are drawn in first: they would set the scale of all the rest.
"""

import math
from collections.abc import Callable

import numpy as np

from lidtools.arrays import Array
from lidtools.scores.metrics import entropy, logit, softplus

Objective = Callable[[Array], tuple[float, Array, Array]]
"""Parameters to value, gradient and Hessian."""
MAX_EVALUATIONS = 200
OUTLIER_SPANS = 5


def _minimise(objective: Objective, penalty: Array) -> Array:
    """Minimise a convex objective plus sum(penalty x^2) / 2 from x = 0, halving the steps that overshoot."""
    point = step = np.zeros(len(penalty))
    least = math.inf
    for _ in range(MAX_EVALUATIONS):
        candidate = point - step
        value, gradient, hessian = objective(candidate)
        value += float(penalty @ candidate**2) / 2
        if value > least:
            step = step / 2
            continue
        point, least, gradient = candidate, value, gradient + penalty * candidate
        step = np.linalg.solve(hessian + np.diag(penalty + 1e-12), gradient)
        if gradient @ step < 1e-12:
            break
    return point - step


def _winsorised(scores: Array, is_target: Array) -> Array:
    """Clip each system's scores (K x ...) to a few times the span of both classes' quartiles beyond that span."""
    quartiles = np.vstack([np.quantile(scores[:, part], [0.25, 0.75], axis=1) for part in (is_target, ~is_target)])
    low, high = quartiles.min(axis=0), quartiles.max(axis=0)
    reach = np.where(high > low, OUTLIER_SPANS * (high - low), np.inf)
    return np.clip(scores.T, low - reach, high + reach).T


def _spread(centred: Array, share: Array, raw: Array) -> Array:
    """Each row's weighted standard deviation; infinite for a constant row, which so gets no weight."""
    deviation = np.sqrt(centred**2 @ share)
    return np.where(deviation > 1e-10 * np.abs(raw).reshape(len(raw), -1).max(axis=1), deviation, np.inf)


def fit_binary(scores: Array, is_target: Array, prior: float, ridge: float) -> tuple[Array, float]:
    """Return the weights (K) and offset that make `weights @ scores + offset` an LLR; `scores` is K x N."""
    targets, nontargets = np.count_nonzero(is_target), np.count_nonzero(~is_target)
    balanced = np.where(is_target, 0.5 / targets, 0.5 / nontargets)
    share = np.where(is_target, prior / targets, (1 - prior) / nontargets) / (entropy(prior) * math.log(2))
    scores = _winsorised(scores, is_target)
    centre = scores @ balanced
    centred = scores - centre[:, None]
    spread = _spread(centred, balanced, scores)
    sign = np.where(is_target, -1.0, 1.0)
    features = np.vstack([centred / spread[:, None], np.ones(len(sign))]) * sign

    def objective(point: Array) -> tuple[float, Array, Array]:
        wrong_odds = point @ features + sign * logit(prior)
        loss = softplus(wrong_odds)
        wrong = np.exp(wrong_odds - loss)
        return float(share @ loss), features @ (share * wrong), features * (share * wrong * (1 - wrong)) @ features.T

    point = _minimise(objective, np.append(np.full(len(scores), ridge / min(targets, nontargets)), 0))
    weights = point[:-1] / spread
    return weights, float(point[-1] - weights @ centre)


def fit_multiclass(scores: Array, truth: Array, ridge: float) -> tuple[Array, Array]:
    """Return one weight per system (K) and one offset per class (L) under a flat prior, as in FoCal.

    `scores` is K x L x T and `truth` holds each test's class. The offsets of the classes that have tests average 0.
    """
    # A system's level for a class is its median score on the other classes' tests.
    levels = np.column_stack([np.median(scores[:, row, truth != row], axis=1) for row in range(scores.shape[1])])
    seen, truth, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    systems, classes, tests = len(scores), len(seen), len(truth)
    share = 1 / (classes * sizes[truth])
    is_true = np.arange(classes)[:, None] == truth
    centred = scores[:, seen] - levels[:, seen, None]
    centred = _winsorised(centred - np.median(centred, axis=1, keepdims=True), is_true)
    centred -= centred.mean(axis=1, keepdims=True)
    spread = _spread(centred.reshape(systems, -1), np.tile(share / classes, classes), np.median(np.abs(scores), 2))
    features = centred / spread[:, None, None]

    def objective(point: Array) -> tuple[float, Array, Array]:
        logits = np.tensordot(point[:systems], features, 1) + point[systems:, None]
        logits -= logits.max(axis=0)
        log_posterior = logits - np.log(np.exp(logits).sum(axis=0))
        posterior = np.exp(log_posterior)
        mass, residual = posterior * share, (posterior - is_true) * share
        deviation = features - np.sum(features * posterior, axis=1, keepdims=True)
        weighted = deviation * mass
        mixed = weighted.sum(axis=2)
        hessian = np.block(
            [
                [weighted.reshape(systems, -1) @ deviation.reshape(systems, -1).T, mixed],
                [mixed.T, np.diag(mass.sum(axis=1)) - mass @ posterior.T],
            ]
        )
        gradient = np.append(np.tensordot(features, residual, 2), residual.sum(axis=1))
        return -share @ log_posterior[truth, np.arange(tests)], gradient, hessian

    point = _minimise(objective, np.full(systems + classes, ridge / tests))
    weights = point[:systems] / spread
    levelling = weights @ (levels[:, seen].mean(axis=1, keepdims=True) - levels)
    learnt = point[systems:] + levelling[seen]
    # A class without tests has its level taken out as far as the others had theirs.
    offsets = levelling * np.clip(learnt @ levelling[seen] / (levelling[seen] @ levelling[seen] + 1e-12), 0, 1)
    offsets[seen] = learnt
    return weights, offsets
