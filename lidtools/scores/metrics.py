"""Detection metrics: EER, DCF, Cllr and cross-entropy. Rates are fractions; LLRs are natural logarithms."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.scores.options import CostOptions


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def softplus(values: Array) -> Array:
    """log(1 + exp(x)), without overflow."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def entropy(prior: float) -> float:
    """Bits that a system without information costs at this prior."""
    return -prior * math.log2(prior) - (1 - prior) * math.log2(1 - prior)


def cost_weights(costs: CostOptions) -> tuple[float, float]:
    """Return the factors of Pmiss and of Pfa in the detection cost."""
    miss, false_alarm = costs.c_miss * costs.p_target, costs.c_fa * (1 - costs.p_target)
    scale = min(miss, false_alarm) if costs.normalize else 1.0
    return miss / scale, false_alarm / scale


def bayes_threshold(costs: CostOptions) -> float:
    """Return the LLR above which accepting is the cheaper decision."""
    miss, false_alarm = cost_weights(costs)
    return math.log(false_alarm / miss)


def _error_rates(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    """Turn counts per step (..., K) into Pmiss and Pfa at the steps' edges (..., K + 1)."""
    miss, rejected = (np.zeros((*targets.shape[:-1], targets.shape[-1] + 1), order="F") for _ in range(2))
    for counts, below in (targets, miss), (nontargets, rejected):
        np.cumsum(counts, axis=-1, out=below[..., 1:])
        below /= below[..., -1:].copy()
    return miss, np.subtract(1, rejected, out=rejected)


def _crossing(miss: Array, false_alarm: Array) -> Array:
    """Interpolate the point where a curve from (0, 1) to (1, 0) has Pmiss = Pfa."""
    after = np.argmax(miss >= false_alarm, axis=-1, keepdims=True)
    miss0, miss1, fa0, fa1 = (
        np.take_along_axis(rate, edge, -1)[..., 0] for rate in (miss, false_alarm) for edge in (after - 1, after)
    )
    return miss0 + (miss1 - miss0) * (fa0 - miss0) / (fa0 - miss0 + miss1 - fa1)


def _pool_violators(targets: Array, nontargets: Array) -> tuple[Array, Array]:
    """PAV: pool steps until the share of targets rises with the score. Return the counts of the pools."""
    from scipy.optimize import isotonic_regression

    used = targets + nontargets > 0
    targets, nontargets = targets[used], nontargets[used]
    total = targets + nontargets
    starts = isotonic_regression(targets / total, weights=total).blocks[:-1]
    return np.add.reduceat(targets, starts), np.add.reduceat(nontargets, starts)


class Detection:
    """The metrics of one set of labelled scores.

    The score axis is cut into K steps, at the corners of the ROC. Tied scores share a step, so every operating point
    is one that a threshold reaches. Each metric is a scalar, or one value per replicate in a bootstrap.
    """

    def __init__(self, scores: Array, is_target: Array) -> None:
        self.scores, self.is_target = np.asarray(scores, dtype=np.float64), np.asarray(is_target, dtype=bool)
        self._sorted = targets, nontargets = self.scores[self.is_target], self.scores[~self.is_target]
        targets.sort()
        nontargets.sort()
        if not len(targets) or not len(nontargets):
            raise InputError(
                f"expected target and nontarget trials, found {len(targets)} targets and {len(nontargets)} nontargets"
            )
        if not np.isfinite([targets[[0, -1]], nontargets[[0, -1]]]).all():
            raise InputError("expected finite scores, found NaN or infinity")
        distinct = targets[np.append(True, targets[1:] != targets[:-1])]
        edges = np.r_[-np.inf, np.column_stack([distinct, np.nextafter(distinct, np.inf)]).ravel(), np.inf]
        rejected = np.asarray(np.searchsorted(nontargets, edges))
        corner = np.r_[True, rejected[:-2] != rejected[2:], True]
        self.edges: Array = edges[corner]
        """Step k holds the scores in [edges[k], edges[k + 1])."""
        self.counts: tuple[Array, Array] = np.diff(np.searchsorted(targets, self.edges)), np.diff(rejected[corner])
        """Targets and nontargets in each step."""

    def class_means(self, values: Array) -> tuple[Array, Array]:
        """Average one value per trial over the targets and over the nontargets."""
        return values[self.is_target].mean(), values[~self.is_target].mean()

    @cached_property
    def error_rates(self) -> tuple[Array, Array]:
        """Pmiss and Pfa with each edge as the threshold."""
        return _error_rates(*self.counts)

    @cached_property
    def _pools(self) -> list[tuple[Array, Array]]:
        return [_pool_violators(*pair) for pair in zip(*map(np.atleast_2d, self.counts), strict=True)]

    def _per_replicate(self, values: list[Array]) -> Array:
        return np.reshape(values, self.counts[0].shape[:-1])[()]

    def errors_at(self, thresholds: Array) -> tuple[Array, Array]:
        """Pmiss and Pfa when the scores above each threshold are accepted."""
        miss, rejected = (np.searchsorted(side, thresholds, side="right") / len(side) for side in self._sorted)
        return miss, 1 - rejected

    def eer(self) -> Array:
        """The equal error rate, interpolated across tied scores."""
        return _crossing(*self.error_rates)

    def kaldi_eer(self) -> Array:
        """The EER rounded up to a whole number of targets. Without ties, Kaldi's compute-eer gives the same."""
        targets = self.counts[0].sum(axis=-1)
        return np.ceil(self.eer() * targets - 1e-7).clip(min=0) / targets + 0.0

    def eer_threshold(self) -> float:
        """The lowest target score at which, as the threshold, misses are as frequent as false alarms."""
        targets, nontargets = self._sorted
        balance = np.arange(len(targets)) / len(targets) + np.searchsorted(nontargets, targets) / len(nontargets)
        return float(targets[min(int(np.searchsorted(balance, 1.0)), len(targets) - 1)])

    def rocch_eer(self) -> Array:
        """The equal error rate on the convex hull of the ROC."""
        return self._per_replicate([_crossing(*_error_rates(*pools)) for pools in self._pools])

    def _costs(self, costs: CostOptions) -> Array:
        (miss_weight, fa_weight), (miss, false_alarm) = cost_weights(costs), self.error_rates
        return miss_weight * miss + fa_weight * false_alarm

    def min_dcf(self, costs: CostOptions) -> Array:
        """The detection cost at the best threshold."""
        return self._costs(costs).min(axis=-1)

    def min_dcf_threshold(self, costs: CostOptions) -> Array:
        """A threshold at which the actual cost is the minimum: midway between the two scores beside it."""
        edge = self.edges[np.argmin(self._costs(costs))]
        below, above = self.scores[self.scores < edge], self.scores[self.scores >= edge]
        return (below.max(initial=self.scores.min() - 1) + above.min(initial=self.scores.max() + 1)) / 2

    def actual_dcf(self, costs: CostOptions, threshold: float | None = None) -> Array:
        """The cost of accepting scores above `threshold`, by default the Bayes threshold for LLRs."""
        accepted = self.scores > (bayes_threshold(costs) if threshold is None else threshold)
        miss, false_alarm = self.class_means(accepted != self.is_target)
        miss_weight, fa_weight = cost_weights(costs)
        return miss_weight * miss + fa_weight * false_alarm

    def rel_chg(self, costs: CostOptions, threshold: float | None = None) -> Array:
        """RelChg = (actual DCF - minimum DCF) / minimum DCF: 0 if they are equal, infinite if only the latter is 0."""
        actual, least = self.actual_dcf(costs, threshold), self.min_dcf(costs)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(actual <= least * (1 + 1e-9), 0.0, (actual - least) / least)[()]

    def cross_entropy(self, prior: float = 0.5) -> Array:
        """Bits that the scores cost as LLRs at this target prior. At 0.5 this is Cllr."""
        log_odds = self.scores + logit(prior)
        target, nontarget = self.class_means(softplus(np.where(self.is_target, -log_odds, log_odds)))
        return (prior * target + (1 - prior) * nontarget) / math.log(2)

    def refinement(self, prior: float = 0.5) -> Array:
        """The cross-entropy after the best monotonic recalibration (PAV). At 0.5 this is minCllr."""
        bits = []
        for targets, nontargets in self._pools:
            mass = np.stack([prior * targets / targets.sum(), (1 - prior) * nontargets / nontargets.sum()])
            bits.append(np.sum(mass * np.log2(mass.sum(axis=0) / np.where(mass > 0, mass, 1))))
        return self._per_replicate(bits)

    def calibration_loss(self, prior: float = 0.5) -> Array:
        """The part of the cross-entropy that recalibration would remove."""
        return self.cross_entropy(prior) - self.refinement(prior)

    def nce(self, prior: float) -> Array:
        """Normalised cross-entropy: the share of the prior's uncertainty that the scores remove."""
        return 1 - self.cross_entropy(prior) / entropy(prior)


Metric = Callable[[Detection], Array]


def eer(scores: Array, is_target: Array) -> float:
    """The equal error rate of labelled scores, as a fraction."""
    return float(Detection(scores, is_target).eer())


def held_out_rel_chg(subsets: Sequence[Detection], costs: CostOptions) -> float:
    """Threshold stability: the mean RelChg of two subsets or more, each at the best threshold of the others."""
    changes = []
    for held_out in subsets:
        scores, labels = zip(
            *((other.scores, other.is_target) for other in subsets if other is not held_out), strict=True
        )
        threshold = Detection(np.concatenate(scores), np.concatenate(labels)).min_dcf_threshold(costs)
        changes.append(held_out.rel_chg(costs, float(threshold)))
    return float(np.mean(changes))
