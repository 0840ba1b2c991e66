"""Summed calls made from the speech of single speakers."""

import numpy as np

from lidtools.arrays import Array
from lidtools.diarize.options import SimulationOptions
from lidtools.diarize.turns import Turn

FULL_SCALE = 32767


def turn_lengths(total: int, shortest: int, longest: int, rng: np.random.Generator) -> list[int]:
    """Cut `total` samples into random lengths within the limits. A total below `shortest` stays whole."""
    lengths = []
    while total > longest:
        lengths.append(int(rng.integers(shortest, min(longest, total - shortest), endpoint=True)))
        total -= lengths[-1]
    return rng.permutation([*lengths, total]).tolist()


def alternate(
    speaker: Array, partner: Array, rate: int, options: SimulationOptions, rng: np.random.Generator
) -> tuple[Array, list[Turn]]:
    """Return a call in which two signals of one length take turns, at one level and with no gap, and its turns."""
    gain = np.linalg.norm(speaker) / (np.linalg.norm(partner) or 1)
    sides = [("speaker", speaker), ("partner", partner * gain)][:: rng.choice([1, -1])]
    shortest = round(options.min_turn * rate)
    lengths = turn_lengths(len(speaker), shortest, max(round(options.max_turn * rate), 2 * shortest), rng)
    pieces = [np.split(samples, np.cumsum(rng.permutation(lengths))[:-1]) for _, samples in sides]
    ordered = [piece for pair in zip(*pieces, strict=True) for piece in pair]
    times = np.cumsum([0, *map(len, ordered)]) / rate
    call = np.concatenate(ordered)
    call *= FULL_SCALE / np.abs(call).max(initial=FULL_SCALE)
    return call, [Turn(times[i], times[i + 1], sides[i % 2][0]) for i in range(len(ordered))]
