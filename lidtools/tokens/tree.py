"""Binary decision tree language models (Navratil): growth, recursive smoothing and adaptation."""

import heapq
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.tokens.counts import NgramCounts, commonest_tokens, merge_rows
from lidtools.tokens.options import TreeAdaptOptions, TreeOptions
from lidtools.tokens.sparse import SparseVector, accumulate

SET_SEARCH_ROUNDS = 10


@dataclass(frozen=True)
class Tree:
    """M nodes over V symbols: the `tokens`, then one for every other token.

    Node m asks whether the token `lags[m]` places back is in `sets[m]` (M, V), and goes to node `children[m]` if not,
    or to the next one if so. A leaf has lag 0. Children follow their parents. `probabilities` (M, V) are smoothed.
    """

    KIND: ClassVar[str] = "tree"

    tokens: tuple[str, ...]
    lags: Array
    sets: Array
    children: Array
    probabilities: Array

    @cached_property
    def _index(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def leaves(self) -> Array:
        return np.flatnonzero(self.lags == 0)

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of an adapted model: (leaves, V)."""
        return len(self.leaves), len(self.tokens) + 1

    def checked(self, model: Array) -> Array:
        """Return `model`, unless it is not an adaptation of this tree: its leaves' probabilities would not add to 1."""
        if model.shape != self.shape:
            raise InputError(f"expected a model of shape {self.shape}, as adapt-tree makes, found {model.shape}")
        if not np.allclose((np.exp(model.clip(max=80)) * self.probabilities[self.leaves]).sum(axis=1), 1, atol=1e-3):
            raise InputError("the model was adapted from a different tree")
        return model

    def leaf_counts(self, counts: NgramCounts) -> SparseVector:
        """Pass n-grams down the tree. Return the counts (leaves, V), flattened."""
        ngrams = counts.encode(self._index, int(self.lags.max()) + 1)
        nodes = np.zeros(len(ngrams), dtype=np.int64)
        moving = np.arange(len(ngrams))
        while len(moving := moving[self.lags[nodes[moving]] > 0]):
            at = nodes[moving]
            nodes[moving] = self.children[at] + self.sets[at, ngrams[moving, -1 - self.lags[at]]]
        num_leaves, size = self.shape
        return accumulate(num_leaves * size, np.searchsorted(self.leaves, nodes) * size + ngrams[:, -1], counts.counts)


class _Question(NamedTuple):
    gain: float
    lag: int
    members: Array


def _log_likelihood(counts: Array) -> float:
    seen = counts[counts > 0]
    return float(seen @ np.log(seen / seen.sum()))


def _best_set(joint: Array) -> Array:
    """Split the rows of `joint` (context, next token) in two, for the least entropy of the next token.

    This is 2-means under KL divergence. It starts from the sign of the leading correspondence-analysis axis, found
    by a few steps of reciprocal averaging, so that it needs no random numbers.
    """
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    background = columns / columns.sum()
    residual = joint - np.outer(rows, background)
    axis = residual[np.argmax((residual**2 @ (1 / columns)) / rows)] / columns
    for _ in range(SET_SEARCH_ROUNDS):
        axis = (residual @ axis / rows) @ residual / columns
        axis /= np.abs(axis).max() or 1.0
    members = residual @ axis > 0
    for _ in range(SET_SEARCH_ROUNDS):
        inside, outside = members @ joint + background, ~members @ joint + background
        moved = joint @ (np.log(inside / inside.sum()) - np.log(outside / outside.sum())) > 0
        if (moved == members).all():
            break
        members = moved
    return members


def _best_question(ngrams: Array, weights: Array, size: int, options: TreeOptions) -> _Question | None:
    total = weights.sum()
    if total < 2 * options.min_leaf_count:
        return None
    best = None
    following = np.unique(ngrams[:, -1], return_inverse=True)[1]
    width = following.max() + 1
    for lag in range(1, ngrams.shape[1]):
        joint = np.bincount(ngrams[:, -1 - lag] * width + following, weights, size * width).reshape(size, width)
        seen = joint.any(axis=1)
        members = np.zeros(size, dtype=bool)
        members[seen] = _best_set(joint[seen])
        inside, outside = members @ joint, ~members @ joint
        if min(inside.sum(), outside.sum()) < options.min_leaf_count:
            continue
        members[~seen] = inside.sum() > outside.sum()
        gain = _log_likelihood(inside) + _log_likelihood(outside) - _log_likelihood(inside + outside)
        if gain > options.min_gain * total and (best is None or gain > best.gain):
            best = _Question(gain, lag, members)
    return best


def grow_tree(background: NgramCounts, options: TreeOptions) -> Tree:
    """Grow a tree on summed counts, always making the split that gains most. The context is the counts' order less 1.

    Each node's distribution is b P_node + (1 - b) P_parent with b = n / (n + r), recursively up to a uniform one.
    """
    tokens = commonest_tokens(background, options.vocabulary_size)
    size = len(tokens) + 1
    ids = background.encode({token: number for number, token in enumerate(tokens)}, background.order)
    lags, children = np.zeros((2, 2 * options.max_leaves - 1), dtype=np.int32)
    sets = np.zeros((len(lags), size), dtype=np.int32)
    probabilities: list[Array] = []
    splits: list[tuple[float, int, _Question, Array, Array]] = []

    def add_node(ngrams: Array, weights: Array, prior: Array) -> None:
        if question := _best_question(ngrams, weights, size, options):
            heapq.heappush(splits, (-question.gain, len(probabilities), question, ngrams, weights))
        probabilities.append(_interpolate(np.bincount(ngrams[:, -1], weights, size), prior, options.smoothing))

    add_node(*merge_rows(ids, background.counts), np.full(size, 1 / size))
    while splits and len(probabilities) < len(lags):
        _, node, question, ngrams, weights = heapq.heappop(splits)
        lags[node], sets[node], children[node] = question.lag, question.members, len(probabilities)
        answers = question.members[ngrams[:, -1 - question.lag]]
        for side in (~answers, answers):
            add_node(ngrams[side], weights[side], probabilities[node])
    used = len(probabilities)
    return Tree(tokens, lags[:used], sets[:used], children[:used], np.array(probabilities))


def _interpolate(counts: Array, prior: Array, relevance: float) -> Array:
    return (counts + relevance * prior) / (counts.sum() + relevance)


def adapt_tree(tree: Tree, target: NgramCounts, options: TreeAdaptOptions) -> Array:
    """Return log P_target - log P_background (leaves, V), keeping the background's questions.

    Counts are summed from the leaves up. A node's prior is its background distribution, tilted by the ratio found
    at its parent, so a leaf that the target never reached still gets what is known of the target above it.
    """
    seen = tree.leaf_counts(target)
    leaf, token = np.divmod(seen.indices, tree.shape[1])
    counts = np.zeros(tree.probabilities.shape)
    counts[tree.leaves[leaf], token] = seen.values
    inner = np.flatnonzero(tree.lags)
    for node in inner[::-1]:
        counts[node] = counts[tree.children[node]] + counts[tree.children[node] + 1]
    ratios = np.ones(counts.shape)
    for node, background in enumerate(tree.probabilities):
        prior = background * ratios[node]
        ratios[node] = _interpolate(counts[node], prior / prior.sum(), options.relevance) / background
        if tree.lags[node]:
            ratios[tree.children[node] : tree.children[node] + 2] = ratios[node]
    return np.log(ratios[tree.leaves])


def score_tree(tree: Tree, models: Array, test: NgramCounts) -> Array:
    """Return the test's mean LLR per token on each adapted model of (M, leaves, V)."""
    counts = tree.leaf_counts(test)
    return models.reshape(len(models), -1)[:, counts.indices] @ counts.values / counts.values.sum()
