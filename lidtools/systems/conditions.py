"""Copies of training speech in other recording conditions.

A speaker model that has heard only clean speech takes a noise or a line that two recordings share for one voice.
"""

from collections.abc import Sequence

import numpy as np

from lidtools.arrays import Array
from lidtools.features.augment import augment
from lidtools.features.options import AugmentOptions
from lidtools.systems.corpus import Piece
from lidtools.systems.scratch import Scratch
from lidtools.systems.training import with_speech

COPIES_EACH, MOST_COPIES = 2, 4000
SNR_DECIBELS, EQUALISER_DECIBELS, RT60_SECONDS = (8, 32), (0, 10), (0.2, 0.8)
HANDSET_SHARE, ROOM_SHARE, BABBLE_SHARE = 0.5, 0.3, 0.35
HANDSETS, BABBLE_VOICES = 1000, 5


def degraded_copies(corpus: Sequence[Piece], rate: int) -> list[tuple[int, Array]]:
    """Pass the pieces through random rooms, microphones, noise and handsets: (piece, samples)."""
    count, scratch = min(COPIES_EACH * len(corpus), MOST_COPIES), Scratch()

    def copy(number: int) -> tuple[int, Array]:
        rng, index = np.random.default_rng(number), number * len(corpus) // count
        samples = corpus[index].samples.astype(np.float32)
        options = AugmentOptions(
            rt60=rng.uniform(*RT60_SECONDS) * (rng.random() < ROOM_SHARE),
            equaliser=rng.uniform(*EQUALISER_DECIBELS),
            snr=rng.uniform(*SNR_DECIBELS),
            num_handsets=HANDSETS * (rng.random() < HANDSET_SHARE),
            seed=number,
        )
        noise = _babble(corpus, len(samples), rng) if rng.random() < BABBLE_SHARE else None
        return index, scratch.keep(augment(samples, rate, "", options, noise).astype(np.float32))

    return [made for _, made in with_speech(copy, range(count), "Copies")]


def _babble(corpus: Sequence[Piece], length: int, rng: np.random.Generator) -> Array:
    """Sum a few voices at one level. Each starts at its peak, so that even a short stretch is not silent."""
    voices = (corpus[index].samples.astype(np.float32) for index in rng.integers(len(corpus), size=BABBLE_VOICES))
    return np.sum([np.resize(np.roll(voice / voice.std(), -voice.argmax()), length) for voice in voices], axis=0)
