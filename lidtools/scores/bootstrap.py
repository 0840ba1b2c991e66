"""Confidence intervals by drawing speakers with replacement.

A speaker drawn n times counts n times in a trial against itself, and n m times against a speaker drawn m times.
Trials with the same speakers and label form a cell, so a replicate costs one sparse product and no sort.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from lidtools.arrays import Array
from lidtools.scores.metrics import Detection, Metric
from lidtools.scores.options import BootstrapOptions
from lidtools.scores.speakers import TrialSpeakers

BLOCK_SIZE = 4_000_000
"""Values in the largest array of one block of replicates."""


def speaker_draws(count: int, options: BootstrapOptions, width: int) -> Iterator[Array]:
    """Yield how often each speaker is drawn (replicates x count), in blocks that suit `width` values a replicate."""
    generator = np.random.default_rng(options.seed)
    block = max(1, BLOCK_SIZE // max(width, count))
    for start in range(0, options.replicates, block):
        rows = min(block, options.replicates - start)
        drawn = generator.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        yield np.bincount(drawn.ravel(), minlength=rows * count).reshape(rows, count).astype(np.float64)


class _Replicates(Detection):
    """The same scores under R weightings of the cells (cells x R)."""

    def __init__(self, detection: Detection, cell: Array, weights: Array, counts: Array) -> None:
        self.scores, self.is_target, self.edges = detection.scores, detection.is_target, detection.edges
        self._cell, self._weights = cell, weights
        self.counts = tuple(np.split(counts.T, 2, axis=1))  # type: ignore[assignment]
        self._sizes = np.stack([side.sum(axis=1) for side in self.counts])

    def class_means(self, values: Array) -> tuple[Array, Array]:
        target, nontarget = self._class_sums(values) / self._sizes
        return target, nontarget

    def _class_sums(self, values: Array) -> Array:
        sums = np.bincount(2 * self._cell + ~self.is_target, values, 2 * len(self._weights))
        return sums.reshape(-1, 2).T @ self._weights


class Bootstrap:
    """Draws for one trial list. Every system gets the same draws, so replicates subtract to a paired difference."""

    def __init__(self, speakers: TrialSpeakers, is_target: Array, options: BootstrapOptions) -> None:
        low, high = np.minimum(speakers.model, speakers.test), np.maximum(speakers.model, speakers.test)
        codes = (low.astype(np.int64) * speakers.count + high) * 2 + is_target
        _, first, self._cell = np.unique(codes, return_index=True, return_inverse=True)
        self._count, self._options = speakers.count, options
        self._is_target, self._first = is_target[first], low[first]
        self._second = np.where(low == high, speakers.count, high)[first]
        self._most_rows = 4 * int(is_target.sum()) + 2
        self._kept = list(self._weights()) if len(first) * options.replicates <= 2 * BLOCK_SIZE else None

    def _weights(self) -> Iterator[Array]:
        """Yield cells x replicates, without the replicates that lack targets or nontargets."""
        for draws in speaker_draws(self._count, self._options, max(self._most_rows, len(self._first))):
            times = np.vstack([draws.T, np.ones(len(draws))])
            weights = times[self._first] * times[self._second]
            usable = (self._is_target @ weights > 0) & (~self._is_target @ weights > 0)
            yield weights if usable.all() else weights[:, usable]

    def replicates(self, detection: Detection, metrics: Mapping[str, Metric]) -> dict[str, Array]:
        """Return each metric's value in every replicate."""
        from scipy.sparse import csr_array

        steps = len(detection.edges) - 1
        row = np.searchsorted(detection.edges, detection.scores, side="right") - 1 + steps * ~detection.is_target
        tally = csr_array((np.ones(len(row)), (row, self._cell)), shape=(2 * steps, len(self._first)))
        values: dict[str, list[Array]] = {name: [] for name in metrics}
        for weights in self._kept or self._weights():
            block = _Replicates(detection, self._cell, weights, tally @ weights)
            for name, metric in metrics.items():
                values[name].append(metric(block))
        return {name: np.concatenate(blocks) for name, blocks in values.items()}
