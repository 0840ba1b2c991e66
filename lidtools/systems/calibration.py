"""Calibration that holds from a second of speech to hours, for languages, known or not, and for speakers."""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.scores.metrics import Detection
from lidtools.scores.regression import fit_binary, fit_multiclass

HALF_TIMES = (0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0)
RIDGE_PER_SESSION = 0.25


def reliability(seconds: Array | float, half_time: float) -> Array:
    """The share of a unit-length vector that is signal, if its noise power falls as 1 / seconds."""
    return np.sqrt(seconds / (np.asarray(seconds) + half_time))


def log_mean_exp(values: Array) -> Array:
    """Average likelihoods over the first axis, in the log domain."""
    return np.logaddexp.reduce(values) - np.log(len(values))


def posteriors(log_likelihoods: Array) -> Array:
    """Normalise over the first axis."""
    return np.exp(log_likelihoods - np.logaddexp.reduce(log_likelihoods))


@dataclass(frozen=True, eq=False)
class Calibration:
    """Log-likelihoods are `scale * reliability * scores + offsets`.

    `novelty` weighs their mean, the reliability and 1 into the LLR of a known language against an unknown one.
    """

    scale: float
    half_time: float
    offsets: Array  # (L,)
    novelty: tuple[float, ...] = ()

    def log_likelihoods(self, scores: Array, seconds: Array) -> Array:
        """Calibrate the scores (L, T) of tests that hold `seconds` (T,) of speech."""
        return self.scale * reliability(seconds, self.half_time) * scores + self.offsets[:, None]

    def evidence(self, scores: Array, seconds: Array) -> Array:
        """Return what `novelty` weighs, less the constant: (2, T). `scores` may be those of some of the languages."""
        weight = reliability(seconds, self.half_time)
        return np.stack([log_mean_exp(self.scale * weight * scores), weight])

    def unknown(self, scores: Array, seconds: Array) -> Array:
        """Return the log-likelihood (T,) of a language outside the set, on the scale of the others."""
        known = np.array(self.novelty[:-1]) @ self.evidence(scores, seconds) + self.novelty[-1]
        return log_mean_exp(self.log_likelihoods(scores, seconds)) - known


def fit_calibration(scores: Array, seconds: Array, truth: Array, sessions: int) -> Calibration:
    """Fit held-out scores (L, T) under a flat prior. The fewer `sessions` they come from, the milder the result."""
    candidates = []
    for half_time in HALF_TIMES:
        weighted = scores * reliability(seconds, half_time)
        (scale,), offsets = fit_multiclass(weighted[None], truth, RIDGE_PER_SESSION * len(truth) / sessions)
        # Held-out scores that hold no information come out slightly inverted, which new data would not repeat.
        candidates.append(Calibration(max(float(scale), 0), half_time, offsets * (scale > 0)))

    def loss(calibration: Calibration) -> float:
        likelihoods = calibration.log_likelihoods(scores, seconds)
        losses = np.logaddexp.reduce(likelihoods) - likelihoods[truth, np.arange(len(truth))]
        return float(np.sum(losses / np.bincount(truth)[truth]))

    return min(candidates, key=loss)


def fit_novelty(evidence: Array, is_known: Array) -> tuple[float, ...]:
    """Fit `Calibration.novelty` to the evidence (2, T) of models that knew some of the tests' languages."""
    weights, offset = fit_binary(evidence, is_known, 0.5, 1.0)
    return (*weights.tolist(), offset) if weights[0] > 0 else (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class SpeakerCalibration:
    """LLR = scale * g * score + shift * g^2 + offset, where g is the product of the two sides' reliabilities.

    That is the LLR between two unit Gaussians whose distance grows as g.
    """

    scale: float
    shift: float
    offset: float
    half_time: float

    def llrs(self, scores: Array, enrolled_seconds: Array, test_seconds: Array) -> Array:
        """Calibrate normalised scores, given the speech on each side."""
        terms = _speaker_terms(scores, enrolled_seconds, test_seconds, self.half_time)
        return self.scale * terms[0] + self.shift * terms[1] + self.offset


def _speaker_terms(scores: Array, first_seconds: Array, second_seconds: Array, half_time: float) -> Array:
    weight = reliability(first_seconds, half_time) * reliability(second_seconds, half_time)
    return np.stack([weight * scores, weight**2])


def fit_speaker_calibration(
    scores: Array, first_seconds: Array, second_seconds: Array, is_target: Array, speakers: int
) -> SpeakerCalibration:
    """Fit held-out trials (N,). The fewer `speakers` they come from, the milder the result."""
    ridge = RIDGE_PER_SESSION * min(is_target.sum(), (~is_target).sum()) / speakers
    candidates = []
    for half_time in HALF_TIMES:
        terms = _speaker_terms(scores, first_seconds, second_seconds, half_time)
        (scale, shift), offset = fit_binary(terms, is_target, 0.5, ridge)
        weights = (float(scale), float(shift), offset) if scale > 0 else (0.0, 0.0, 0.0)
        candidates.append(SpeakerCalibration(*weights, half_time))
    return min(
        candidates,
        key=lambda fit: float(Detection(fit.llrs(scores, first_seconds, second_seconds), is_target).cross_entropy(0.5)),
    )
