"""I-vectors (Dehak et al., 2011): the posterior mean of a recording's total variability factors."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.subspace.factor_options import IvectorOptions
from lidtools.subspace.factors import FactorSpace, LoadingAccumulator, order_factors, whiten_stats

BLOCK = 128


@dataclass(frozen=True, eq=False)
class IvectorExtractor:
    """The total variability matrix (C, D, R), divided by the UBM's standard deviations."""

    KIND: ClassVar[str] = "ivector-extractor"
    loadings: Array

    @cached_property
    def space(self) -> FactorSpace:
        return FactorSpace(self.loadings)


def estimate_extractor(ubm: DiagGmm, stats: Array, options: IvectorOptions) -> IvectorExtractor:
    """Train by EM with minimum-divergence steps. `stats` (N, C, 1 + D) is read in blocks, so it may be a memory map."""
    if len(stats) < 2:
        raise InputError(f"expected the statistics of at least 2 recordings, found {len(stats)}")
    rank = min(options.ivector_dim, len(stats), ubm.means.size)
    loadings = np.random.default_rng(options.seed).standard_normal((*ubm.means.shape, rank), np.float32)
    loadings *= 0.1 / np.sqrt(rank)
    for _ in range(options.num_iters):
        accumulator = LoadingAccumulator(FactorSpace(loadings))
        for start in range(0, len(stats), BLOCK):
            accumulator.add(*whiten_stats(ubm, stats[start : start + BLOCK]))
        loadings = accumulator.estimate()
    return IvectorExtractor(order_factors(loadings, ubm.weights))


def extract_ivectors(ubm: DiagGmm, extractor: IvectorExtractor, stats: Array) -> Array:
    """Turn statistics (N, C, 1 + D) into i-vectors (N, R)."""
    blocks = (whiten_stats(ubm, stats[start : start + BLOCK]) for start in range(0, len(stats), BLOCK))
    return np.concatenate([extractor.space.factors(*block) for block in blocks])
