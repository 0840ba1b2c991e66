"""N-gram counts of token strings, and expected counts of lattices.

Only the longest n-grams are stored. Histories are padded with `<s>`, so each token ends exactly one n-gram, and the
counts of a lower order are sums over the leading tokens.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens.lattice import EPSILON, Lattice, arc_probabilities, state_posteriors
from lidtools.tokens.options import CountOptions
from lidtools.tokens.sparse import matches

START = "<s>"
BOUNDARIES = (START, "</s>")
MAX_PARTIAL_PATHS = 20_000_000
MAX_LOST_SHARE = 0.05
NEGLIGIBLE = 1e-12  # of the least count that is kept


@dataclass(frozen=True)
class NgramCounts:
    """`ngrams` (N, order) indexes `tokens`, the oldest token first; `counts` is (N,)."""

    tokens: tuple[str, ...]
    ngrams: Array
    counts: Array

    @property
    def order(self) -> int:
        return int(self.ngrams.shape[1])

    def encode(self, index: dict[str, int], order: int) -> Array:
        """Return (N, order) ids of the last `order` tokens in another vocabulary; len(index) is any other token."""
        if self.order < order:
            raise InputError(f"expected n-grams of order {order}, found {self.order}: use count-ngrams --order={order}")
        ids = np.array([index.get(token, len(index)) for token in self.tokens], dtype=np.int64)
        return ids[self.ngrams[:, -order:]]


def number_tokens(tokens: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """Return the distinct tokens, with `<s>` as number 0, and each token's number."""
    vocabulary = tuple(dict.fromkeys([START, *tokens]))
    index = {token: number for number, token in enumerate(vocabulary)}
    return vocabulary, np.fromiter(map(index.__getitem__, tokens), np.int64, len(tokens))


def merge_rows(rows: Array, weights: Array) -> tuple[Array, Array]:
    """Sort the rows (N, K) of non-negative integers, and add the weights of equal ones."""
    keys, span = np.zeros(len(rows), dtype=np.int64), 1
    for column in rows.T:
        base = int(column.max(initial=0)) + 1
        if span * base >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, span = keys * base + column, span * base
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return rows[order[firsts]], np.add.reduceat(weights[order], firsts)


def _finish(tokens: tuple[str, ...], ngrams: Array, counts: Array, min_count: float) -> NgramCounts:
    kept = (counts >= min_count) & (counts > 0)
    if not kept.any():
        raise NothingToDoError("no tokens to count")
    return NgramCounts(tokens, ngrams[kept], counts[kept])


def count_string(tokens: Sequence[str], options: CountOptions) -> NgramCounts:
    """Count the n-grams of one token string."""
    vocabulary, ids = number_tokens([token for token in tokens if token not in (EPSILON, *BOUNDARIES)])
    padded = np.concatenate([np.zeros(options.order - 1, dtype=np.int64), ids])
    ngrams = np.stack([padded[lag : lag + len(ids)] for lag in range(options.order)], axis=1)
    return _finish(vocabulary, *merge_rows(ngrams, np.ones(len(ids))), options.min_count)


@dataclass(frozen=True)
class _Arcs:
    """Arcs in order of their sources, with their probabilities given the source."""

    sources: Array
    targets: Array
    probabilities: Array

    def follow(self, states: Array, mass: Array, held: int = 0) -> tuple[Array, Array, Array]:
        """Extend paths that end in `states` by every arc. Return each extension's path, arc and mass.

        `held` other paths count towards the limit.
        """
        try:
            path, arc = matches(states, self.sources, MAX_PARTIAL_PATHS - held)
        except OverflowError:
            limit = f"{MAX_PARTIAL_PATHS:,} partial n-grams"
            raise InputError(f"the lattice holds over {limit}: prune it, or lower the order") from None
        return path, arc, mass[path] * self.probabilities[arc]

    def closure(self, paths: Array, mass: Array, floor: float) -> tuple[Array, Array]:
        """Add to `paths` (rows of a state, then a history) all that is reached from them along these arcs.

        A path ends when its mass falls to `floor`. In a confusion network, where every slot may be skipped, each
        history would otherwise reach every later state.
        """
        found, held = [merge_rows(paths, mass)], 0
        while True:
            paths, mass = found[-1]
            held += len(paths)
            paths, mass = paths[mass > floor], mass[mass > floor]
            path, arc, mass = self.follow(paths[:, 0], mass, held)
            if not len(arc):
                return np.concatenate([rows for rows, _ in found]), np.concatenate([weights for _, weights in found])
            found.append(merge_rows(np.column_stack([self.targets[arc], paths[path, 1:]]), mass))


def count_lattice(lattice: Lattice, options: CountOptions) -> NgramCounts:
    """Return the expected n-gram counts over the lattice's paths.

    The posterior over paths is a Markov chain on the states. Each round extends by one token every history that can
    end at a state, carrying its probability mass; arcs without a token carry the history on unchanged.
    """
    probabilities = arc_probabilities(lattice, options.acoustic_scale, options.lm_scale)
    vocabulary, ids = number_tokens(lattice.tokens.tolist())
    silent = np.array([token in (EPSILON, *BOUNDARIES) for token in vocabulary])[ids]
    spoken, skips = (_Arcs(lattice.sources[s], lattice.targets[s], probabilities[s]) for s in (~silent, silent))
    ids = ids[~silent]

    paths, mass = np.arange(lattice.end + 1)[:, None], state_posteriors(lattice, probabilities)
    floor = NEGLIGIBLE * options.min_count
    for length in range(1, options.order + 1):
        path, arc, mass = spoken.follow(paths[:, 0], mass)
        paths = np.column_stack([spoken.targets[arc], paths[path, 1:], ids[arc]])
        if length < options.order:
            padding = np.zeros((1, 1 + length), dtype=np.int64)
            paths, mass = skips.closure(np.concatenate([paths, padding]), np.append(mass, 1.0), floor)
    ngrams, counts = merge_rows(paths[:, 1:], mass)
    # A diffuse lattice spreads its mass over many small counts, and the lower orders need that mass.
    small = np.sort(counts[counts < options.min_count])
    needed = small[np.cumsum(small) > MAX_LOST_SHARE * counts.sum()]
    return _finish(vocabulary, ngrams, counts, needed.min(initial=options.min_count))


def sum_counts(parts: Iterable[NgramCounts]) -> NgramCounts:
    """Add counts of one order. Memory follows the number of distinct n-grams."""
    index = {START: 0}
    ngrams: list[Array] = []
    counts: list[Array] = []
    pending = 0
    for part in parts:
        if ngrams and part.order != ngrams[0].shape[1]:
            raise InputError(f"expected n-grams of one order, found {ngrams[0].shape[1]} and {part.order}")
        ngrams.append(np.array([index.setdefault(token, len(index)) for token in part.tokens])[part.ngrams])
        counts.append(part.counts)
        pending += len(part.counts)
        if pending > max(500_000, len(counts[0])):
            merged = merge_rows(np.concatenate(ngrams), np.concatenate(counts))
            ngrams, counts, pending = [merged[0]], [merged[1]], 0
    if not ngrams:
        raise InputError("expected n-gram counts, found none")
    return NgramCounts(tuple(index), *merge_rows(np.concatenate(ngrams), np.concatenate(counts)))


def commonest_tokens(counts: NgramCounts, size: int | None = None) -> tuple[str, ...]:
    """Return `<s>`, then up to `size` tokens by falling count. Ties go by spelling."""
    totals = np.bincount(counts.ngrams[:, -1], counts.counts, len(counts.tokens)).round(6)
    ranked = sorted((-total, token) for total, token in zip(totals.tolist(), counts.tokens, strict=True) if total > 0)
    return (START, *[token for _, token in ranked if token != START][:size])
