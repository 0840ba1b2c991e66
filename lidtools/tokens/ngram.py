"""The background n-gram model, and the two uses of it: the smoothed LLR, and TFLLR or TFLOG vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.tokens.counts import NgramCounts, commonest_tokens, merge_rows
from lidtools.tokens.options import NgramLlrOptions, NgramOptions, WeightingOptions
from lidtools.tokens.sparse import SparseVector, accumulate


@dataclass(frozen=True)
class NgramModel:
    """The G n-grams of every order that the background holds often enough, as a trie grown from the last token.

    N-gram g is token `first_tokens[g]` in front of n-gram `suffixes[g]`, which is -1 for a unigram. N-grams of one
    order that differ only in their last token share a number in `histories`. All arrays are (G,).
    """

    KIND: ClassVar[str] = "ngram"

    tokens: tuple[str, ...]
    suffixes: Array
    first_tokens: Array
    orders: Array
    histories: Array
    counts: Array

    @cached_property
    def _index(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    def _key(self, suffixes: Array, first_tokens: Array) -> Array:
        return (suffixes.astype(np.int64) + 1) * (len(self.tokens) + 1) + first_tokens.astype(np.int64)

    @cached_property
    def _keys(self) -> Array:
        return self._key(self.suffixes, self.first_tokens)

    @cached_property
    def frequencies(self) -> Array:
        """p(g | background): the relative frequency of each n-gram within its order."""
        return _shares(self.counts, self.orders)

    @cached_property
    def conditionals(self) -> Array:
        """p(last token | history, background)."""
        return _shares(self.counts, self.histories)

    def project(self, counts: NgramCounts) -> SparseVector:
        """Return the count of each of the model's n-grams."""
        ngrams, weights = counts.encode(self._index, int(self.orders[-1])), counts.counts
        found, found_weights = [], []
        suffixes = np.full(len(ngrams), -1)
        for lag in range(1, ngrams.shape[1] + 1):
            keys = self._key(suffixes, ngrams[:, -lag])
            position = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
            known = self._keys[position] == keys
            suffixes, ngrams, weights = position[known], ngrams[known], weights[known]
            found.append(suffixes)
            found_weights.append(weights)
        if not len(found[0]):
            raise NothingToDoError("none of its tokens is in the background model")
        return accumulate(len(self.counts), np.concatenate(found), np.concatenate(found_weights))


def _shares(counts: Array, groups: Array) -> Array:
    groups = groups.astype(np.int64)
    return counts / np.bincount(groups, counts)[groups]


def estimate_ngrams(background: NgramCounts, options: NgramOptions) -> NgramModel:
    """Build the model from the background's summed counts."""
    tokens = commonest_tokens(background)
    ids = background.encode({token: number for number, token in enumerate(tokens)}, background.order)
    ngrams, weights = merge_rows(ids, background.counts)
    suffixes = np.full(len(ngrams), -1)
    columns: list[tuple[Array, ...]] = []
    num_ngrams = num_histories = 0
    for order in range(1, background.order + 1):
        keys = (suffixes + 1) * (len(tokens) + 1) + ngrams[:, -order]
        _, example, position = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.bincount(position, weights)
        kept = (counts >= options.min_count) & (ngrams[example, -order] < len(tokens))
        if not kept.any():
            break
        example = example[kept]
        histories = np.unique(ngrams[example, -order:-1], axis=0, return_inverse=True)[1].ravel()
        orders = np.full(len(example), order)
        columns.append((suffixes[example], ngrams[example, -order], orders, histories + num_histories, counts[kept]))
        alive = kept[position]
        suffixes, ngrams, weights = (np.cumsum(kept) - 1 + num_ngrams)[position[alive]], ngrams[alive], weights[alive]
        num_ngrams, num_histories = num_ngrams + len(example), num_histories + histories.max() + 1
    if not columns:
        raise InputError(f"no token occurs {options.min_count:g} times: give more data, or lower --min-count")
    return NgramModel(tokens, *map(np.concatenate, zip(*columns, strict=True)))


def _by_history(model: NgramModel, counts: SparseVector) -> SparseVector:
    return accumulate(int(model.histories.max()) + 1, model.histories[counts.indices].astype(np.int64), counts.values)


def _join(first: SparseVector, second: SparseVector) -> SparseVector:
    indices = np.concatenate([first.indices, second.indices + first.dim])
    return SparseVector(first.dim + second.dim, indices, np.concatenate([first.values, second.values]))


def llr_weights(model: NgramModel, target: NgramCounts, options: NgramLlrOptions) -> SparseVector:
    """Adapt to a target. The dot product with `llr_features` is the mean log p_target / p_background of a test.

    With p_target(w | h) = (c(h, w) + r p(w | h)) / (c(h) + r), the log ratio is
    log(1 + c(h, w) / (r p(w | h))) - log(1 + c(h) / r): both terms are zero for what the target never said.
    """
    counts = model.project(target)
    histories = _by_history(model, counts)
    gain = np.log1p(counts.values / (options.relevance * model.conditionals[counts.indices]))
    loss = np.log1p(histories.values / options.relevance)
    return _join(SparseVector(counts.dim, counts.indices, gain), SparseVector(histories.dim, histories.indices, -loss))


def llr_features(model: NgramModel, test: NgramCounts) -> SparseVector:
    """Return a test's n-gram counts, then its history counts, divided by its total over all orders."""
    counts = model.project(test)
    shares = SparseVector(counts.dim, counts.indices, counts.values / counts.values.sum())
    return _join(shares, _by_history(model, shares))


def weighted_vector(model: NgramModel, utterance: NgramCounts, options: WeightingOptions) -> SparseVector:
    """Return p(g | utterance) min(cap, h(1 / p(g | background))), with h = sqrt (TFLLR) or log + 1 (TFLOG)."""
    counts = model.project(utterance)
    rarity = 1 / model.frequencies[counts.indices]
    weights = np.sqrt(rarity) if options.weighting == "tfllr" else np.log(rarity) + 1
    values = _shares(counts.values, model.orders[counts.indices]) * np.minimum(weights, options.max_weight)
    values **= options.power
    if options.length_norm:
        values /= np.linalg.norm(values)
    return SparseVector(counts.dim, counts.indices, values)
