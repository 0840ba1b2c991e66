from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter

RATE = 8000


@cache
def synthesise(identity, seconds, seed=0):
    """Syllables of a buzz through three formants. `identity` sets the pitch and the set of vowels."""
    own, rng = np.random.default_rng(identity), np.random.default_rng([identity, seed])
    pitch, vowels = own.uniform(90, 240), own.uniform([300, 900, 2200], [850, 2000, 3300], (3, 3))
    syllables = []
    while sum(map(len, syllables)) < seconds * RATE:
        length = rng.integers(1200, 2400)
        cycles = np.cumsum(pitch * np.linspace(*rng.uniform(0.85, 1.15, 2), length) / RATE)
        sound = np.diff(np.floor(cycles), prepend=0) + rng.normal(0, 0.01, length)
        for formant in vowels[rng.integers(3)] * rng.uniform(0.97, 1.03, 3):
            sound = lfilter([1], [1, -1.88 * np.cos(2 * np.pi * formant / RATE), 0.94**2], sound)
        syllables.append(2000 * sound / sound.std() * np.sin(np.linspace(0, np.pi, length)) ** 2)
    samples = np.concatenate(syllables)[: round(seconds * RATE)]
    return (samples + rng.normal(0, 5, len(samples))).astype(np.float32)


@pytest.fixture(scope="session")
def voice():
    return synthesise


@pytest.fixture(scope="session")
def call():
    """A call as (2, N) samples, and its (start, end, speaker) turns. The second line is 12 dB weaker."""
    turns = [(1, 4, 0), (5.5, 8, 1), (8, 10.5, 0), (12, 12.7, 1), (14, 17, 0), (17, 20, 1), (22, 24, 1)]
    channels = np.random.default_rng(0).normal(0, 5, (2, 25 * RATE)).astype(np.float32)
    for seed, (start, end, side) in enumerate(turns):
        speech = synthesise(side, end - start, seed) / 4**side
        channels[side, round(start * RATE) :][: len(speech)] += speech
    return channels, turns
