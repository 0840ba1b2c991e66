"""Purification: finding the one speaker whom several summed calls have in common."""

from collections.abc import Sequence

import numpy as np

from lidtools.arrays import Array


def common_sides(calls: Sequence[Array]) -> list[int]:
    """Choose one side of each call (sides x dim) so that the chosen vectors have the greatest sum of cosines.

    Every side in turn serves as the seed of a search, which then revises one call at a time. The cost is polynomial,
    where trying every choice would double with each call.
    """
    vectors = np.concatenate(calls, dtype=np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30
    sizes = [len(sides) for sides in calls]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(calls)), sizes)
    cosines = np.where(owner[:, None] == owner, 0, vectors @ vectors.T)
    rows = [range(first, first + size) for first, size in zip(firsts, sizes, strict=True)]

    def search(seed: int) -> list[int]:
        chosen = [seed if seed in sides else sides[cosines[sides, seed].argmax()] for sides in rows]
        for _ in calls:
            before = chosen.copy()
            for call, sides in enumerate(rows):
                chosen[call] = sides[cosines[sides][:, chosen].sum(axis=1).argmax()]
            if chosen == before:
                break
        return chosen

    best = max(map(search, range(len(vectors))), key=lambda chosen: cosines[np.ix_(chosen, chosen)].sum())
    return (np.array(best) - firsts).tolist()
