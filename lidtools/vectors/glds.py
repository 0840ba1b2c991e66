"""The expansion of the generalised linear discriminant sequence kernel (Campbell, 2002)."""

from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.vectors.expansion_options import GldsOptions

BLOCK = 256
MAX_TERMS = 1_000_000


@cache
def _monomials(dim: int, degree: int) -> tuple[Array, Array]:
    """List the sorted products of `degree - 1` entries of [1, x], and the last factors that keep them sorted."""
    terms = comb(dim + degree, degree)
    if terms > MAX_TERMS:
        raise InputError(f"degree {degree} in {dim} dimensions has {terms} terms; the limit is {MAX_TERMS}")
    prefixes = np.array(list(combinations_with_replacement(range(dim + 1), degree - 1)))
    return np.ascontiguousarray(prefixes.T), np.arange(dim + 1) >= prefixes[:, -1:]


def glds_vector(frames: Array, options: GldsOptions) -> Array:
    """Average every monomial up to the degree over frames (T, D), in the order 1, x1 .. xD, x1 x1, x1 x2, ...

    With z = [1, x] these are the sorted entries of the mean of z_i z_j z_k: one matrix product a block.
    """
    if len(frames) == 0:
        raise NothingToDoError("no frames")
    factors, is_sorted = _monomials(frames.shape[1], options.degree)
    sums = np.zeros(is_sorted.shape)
    for start in range(0, len(frames), BLOCK):
        block = frames[start : start + BLOCK]
        extended = np.ones((frames.shape[1] + 1, len(block)), np.float32)
        extended[1:] = block.T**2 if options.squared else block.T
        prefixes = extended[factors[0]]
        for factor in factors[1:]:
            prefixes *= extended[factor]
        sums += prefixes @ extended.T
    return (sums[is_sorted] / len(frames)).astype(np.float32)
