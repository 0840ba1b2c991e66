"""Vectors of how long a speaker takes over each word or phone."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens.lattice import TimedToken
from lidtools.tokens.options import DurationOptions

SHORTEST_DURATION = 0.01
MIN_DEVIATION = 0.05


@dataclass(frozen=True)
class DurationModel:
    """The background's mean and standard deviation (V,) of the log duration of each token in `index`."""

    index: dict[str, int]
    means: Array
    deviations: Array


def _log_duration(timed: TimedToken) -> float:
    return math.log(max(timed.duration, SHORTEST_DURATION))


def estimate_durations(background: Iterable[TimedToken], options: DurationOptions) -> DurationModel:
    """Model the commonest tokens among those that occur twice or more."""
    seen = defaultdict(list)
    for timed in background:
        seen[timed.token].append(_log_duration(timed))
    repeated = (token for token in seen if len(seen[token]) > 1)
    tokens = sorted(repeated, key=lambda token: (-len(seen[token]), token))[: options.vocabulary_size]
    if not tokens:
        raise InputError("no token occurs twice in the background: give more data")
    means = np.array([np.mean(seen[token]) for token in tokens])
    deviations = np.array([np.std(seen[token], ddof=1) for token in tokens])
    index = {token: number for number, token in enumerate(tokens)}
    return DurationModel(index, means, np.maximum(deviations, MIN_DEVIATION))


def duration_vector(model: DurationModel, speech: Iterable[TimedToken], options: DurationOptions) -> Array:
    """Return (V,): each token's mean standardised log duration, shrunk by n / (n + r), so 0 for an unseen one."""
    known = [timed for timed in speech if timed.token in model.index]
    if not known:
        raise NothingToDoError("none of its tokens is common in the background")
    ids = np.array([model.index[timed.token] for timed in known])
    standardised = (np.array([_log_duration(timed) for timed in known]) - model.means[ids]) / model.deviations[ids]
    counts = np.bincount(ids, minlength=len(model.index))
    return np.bincount(ids, standardised, len(counts)) / np.maximum(counts + options.relevance, 1)
