"""Resegmentation: Viterbi decoding of the blocks with two adapted speaker models."""

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.blocks import PAUSE_FRAMES, Blocks
from lidtools.diarize.options import DiarizeOptions
from lidtools.diarize.runs import window_sums

HELD_OUT_BLOCKS = 7
WEIGHT_PRIOR_FRAMES = 10


def viterbi(llr: Array, penalties: Array) -> Array:
    """Return the path (B, bool) that maximises the sum of `llr` where it is True, less `penalties` where it changes.

    With two states, only the lead of one over the other matters, and a change caps that lead at its penalty.
    """
    lead, leads = 0.0, []
    for ratio, penalty in zip(llr.tolist(), penalties.tolist(), strict=True):
        lead = max(-penalty, min(penalty, lead)) + ratio
        leads.append(lead)
    margins = np.array(leads)
    decided = np.flatnonzero(np.abs(margins) >= np.append(penalties[1:], 0))
    return margins[decided[np.searchsorted(decided, np.arange(len(llr)))]] > 0


def held_out_likelihoods(blocks: Blocks, owned: Array, relevance: float) -> Array:
    """Return each block's log-likelihood (B), up to a constant, under the speaker who owns the blocks `owned` (B).

    The speaker's weights and MAP means are estimated without the block and its neighbours. Otherwise a misplaced turn
    would vote for itself, and stay where the clustering put it.
    """
    counts, first_order = (
        own.sum(axis=0) - window_sums(own, HELD_OUT_BLOCKS, HELD_OUT_BLOCKS)
        for own in (blocks.counts * owned[:, None], blocks.first_order * owned[:, None, None])
    )
    offsets = first_order / (counts + relevance)[:, :, None]
    weights = counts + WEIGHT_PRIOR_FRAMES
    weights /= weights.sum(axis=1, keepdims=True)
    per_frame = np.log(weights) - 0.5 * np.einsum("bcd,bcd->bc", offsets, offsets)
    return np.einsum("bcd,bcd->b", offsets, blocks.first_order) + (blocks.counts * per_frame).sum(axis=1)


def resegment(blocks: Blocks, path: Array, options: DiarizeOptions) -> tuple[float, Array]:
    """Improve `path` (B, bool) until it stays the same. Return its held-out log-likelihood, and the path."""
    penalties = options.change_penalty * np.where(blocks.pauses >= PAUSE_FRAMES, options.pause_discount, 1)
    for _ in range(options.num_iters):
        second, first = (held_out_likelihoods(blocks, owned, options.relevance) for owned in (path, ~path))
        previous, path = path, viterbi(second - first, penalties)
        if np.array_equal(path, previous):
            break
    return float(np.where(path, second, first).sum(dtype=np.float64) - penalties[1:][np.diff(path)].sum()), path
