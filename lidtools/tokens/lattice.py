"""What a recogniser gives, timed tokens and lattices, and the forward-backward pass over a lattice."""

from dataclasses import dataclass
from math import exp, log1p
from typing import NamedTuple

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError

EPSILON = "<eps>"
LOG_ZERO = -1e300


class TimedToken(NamedTuple):
    """One line of a CTM. Times are in seconds."""

    token: str
    start: float
    duration: float


@dataclass(frozen=True)
class Lattice:
    """A weighted acceptor, one entry per arc. Costs are unscaled negative natural logs.

    Made by `sorted_lattice`: states are numbered from the start, 0, to the one end, and every arc leads to a higher
    number. The arcs are in order of their sources, and each lies on some path from start to end.
    """

    sources: Array
    targets: Array
    tokens: Array
    graph_costs: Array
    acoustic_costs: Array

    @property
    def end(self) -> int:
        return int(self.targets[-1])


def sorted_lattice(arcs: Lattice, start: int, end: int) -> Lattice:
    """Check arcs whose states bear any numbers, drop those on no complete path, and sort the rest."""
    if not (np.isfinite(arcs.graph_costs).all() and np.isfinite(arcs.acoustic_costs).all()):
        raise InputError("the lattice holds a score that is NaN or infinite")
    names, states = np.unique(np.concatenate([arcs.sources, arcs.targets, [start, end]]), return_inverse=True)
    sources, targets = states[:-2].reshape(2, -1)
    rank = _topological_rank(sources, targets, len(names))
    order = np.argsort(rank[sources], kind="stable")
    pairs = list(zip(sources[order].tolist(), targets[order].tolist(), strict=True))
    reached, ending = [False] * len(names), [False] * len(names)
    reached[states[-2]] = ending[states[-1]] = True
    for source, target in pairs:
        if reached[source]:
            reached[target] = True
    for source, target in reversed(pairs):
        if ending[target]:
            ending[source] = True
    useful = np.array(reached) & np.array(ending)
    order = order[useful[sources[order]] & useful[targets[order]]]
    if not len(order):
        raise InputError("the lattice is empty: no path leads from its start to its end")
    number = np.searchsorted(np.sort(rank[useful]), rank)
    return Lattice(
        number[sources[order]],
        number[targets[order]],
        arcs.tokens[order],
        arcs.graph_costs[order],
        arcs.acoustic_costs[order],
    )


def _topological_rank(sources: Array, targets: Array, num_states: int) -> Array:
    successors = targets[np.argsort(sources, kind="stable")].tolist()
    bounds = [0, *np.cumsum(np.bincount(sources, minlength=num_states)).tolist()]
    waiting = np.bincount(targets, minlength=num_states).tolist()
    order = [state for state, count in enumerate(waiting) if not count]
    for state in order:
        for target in successors[bounds[state] : bounds[state + 1]]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    if len(order) < num_states:
        raise InputError("the lattice is cyclic: expected every path to end")
    return np.argsort(order)


def _log_sums(sources: Array, targets: Array, scores: Array, origin: int, num_states: int) -> Array:
    """Return for each state the log of the summed weights of the paths from `origin`, taking arcs as they come."""
    sums = [LOG_ZERO] * num_states
    sums[origin] = 0.0
    for source, target, score in zip(sources.tolist(), targets.tolist(), scores.tolist(), strict=True):
        new, old = sums[source] + score, sums[target]
        sums[target] = new + log1p(exp(old - new)) if new > old else old + log1p(exp(new - old))
    return np.array(sums)


def arc_probabilities(lattice: Lattice, acoustic_scale: float, lm_scale: float) -> Array:
    """Return each arc's posterior given its source state. A path's posterior is the product along it."""
    scores = -(acoustic_scale * lattice.acoustic_costs + lm_scale * lattice.graph_costs)
    backward = _log_sums(lattice.targets[::-1], lattice.sources[::-1], scores[::-1], lattice.end, lattice.end + 1)
    return np.exp(scores + backward[lattice.targets] - backward[lattice.sources])


def state_posteriors(lattice: Lattice, probabilities: Array) -> Array:
    """Return the posterior of passing through each state, from `arc_probabilities`."""
    posteriors = [1.0] + [0.0] * lattice.end
    arcs = zip(lattice.sources.tolist(), lattice.targets.tolist(), probabilities.tolist(), strict=True)
    for source, target, probability in arcs:
        posteriors[target] += posteriors[source] * probability
    return np.array(posteriors)


def prune(lattice: Lattice, beam: float, acoustic_scale: float) -> Lattice:
    """Keep the arcs that lie on a path whose cost is within `beam` of the best."""
    costs = acoustic_scale * lattice.acoustic_costs + lattice.graph_costs
    arcs = list(zip(lattice.sources.tolist(), lattice.targets.tolist(), costs.tolist(), strict=True))
    forward, backward = [0.0] + [np.inf] * lattice.end, [np.inf] * lattice.end + [0.0]
    for source, target, cost in arcs:
        forward[target] = min(forward[target], forward[source] + cost)
    for source, target, cost in reversed(arcs):
        backward[source] = min(backward[source], backward[target] + cost)
    through = np.take(forward, lattice.sources) + costs + np.take(backward, lattice.targets)
    kept = through <= backward[0] + beam + 1e-6
    return sorted_lattice(Lattice(*(column[kept] for column in vars(lattice).values())), 0, lattice.end)


def concatenate(lattices: list[Lattice]) -> Lattice:
    """Join lattices end to start."""
    offsets = np.cumsum([0] + [lattice.end for lattice in lattices[:-1]])
    shift = np.repeat(offsets, [len(lattice.tokens) for lattice in lattices])
    columns = zip(*(vars(lattice).values() for lattice in lattices), strict=True)
    sources, targets, *rest = map(np.concatenate, columns)
    return Lattice(sources + shift, targets + shift, *rest)
