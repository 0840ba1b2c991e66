"""Scoring a summed call as its sides: each is an ordinary test, and the call keeps the better score."""

from collections.abc import Mapping, Sequence

import numpy as np

from lidtools.errors import InputError
from lidtools.scores.tables import Scores, Trials


def _calls_by_side(call2side: Mapping[str, Sequence[str]]) -> dict[str, str]:
    calls: dict[str, str] = {}
    for call, sides in call2side.items():
        for side in sides:
            if calls.setdefault(side, call) != call:
                raise InputError(f"expected each side in one call, found {side} in both {calls[side]} and {call}")
    return calls


def side_trials(trials: Trials, call2side: Mapping[str, Sequence[str]]) -> Trials:
    """Replace each trial on a call by one on each of its sides, unlabelled: a target is only one of them."""
    groups = {test: call2side.get(test, [test]) for test in trials.tests}
    sides = tuple(_calls_by_side(groups))
    sizes = np.array([len(group) for group in groups.values()])
    repeats = sizes[trials.test_index]
    within = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    firsts = (np.cumsum(sizes) - sizes)[trials.test_index]
    return Trials(trials.models, sides, np.repeat(trials.model_index, repeats), np.repeat(firsts, repeats) + within)


def best_sides(scores: Scores, call2side: Mapping[str, Sequence[str]]) -> Scores:
    """Give each model and call the highest score among the call's sides. Any other test keeps its own."""
    trials, calls = scores.trials, _calls_by_side(call2side)
    numbers: dict[str, int] = {}
    test_of_side = np.array([numbers.setdefault(calls.get(side, side), len(numbers)) for side in trials.tests])
    pairs = Trials(trials.models, tuple(numbers), trials.model_index, test_of_side[trials.test_index])
    _, firsts, pair = np.unique(pairs.codes, return_index=True, return_inverse=True)
    best = np.full(len(firsts), -np.inf)
    np.maximum.at(best, pair, scores.values)
    return Scores(pairs.subset(firsts), best)
