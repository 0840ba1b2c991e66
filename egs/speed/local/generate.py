"""Write the benchmark's data. Everything is seeded, so two machines time the same work.

usage: generate.py KIND OUTPUT ARGUMENT...
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.features.resample import resample
from lidtools.gmm.model import DiagGmm
from lidtools.io.audio import Audio, read_audio
from lidtools.io.audio_tables import WAVE
from lidtools.io.datadir_sources import find_audio
from lidtools.io.gmm import read_gmm, write_gmm
from lidtools.io.tables import write_table
from lidtools.io.text import write_lines

RATE, SECONDS, SOUND_SAMPLES = 8000, 10, 640
SESSION_FRAMES, SESSION_CHANNELS = 30_000, 20
SCORED_MODELS = 100


def wav(output: str, count: str, folder: str = "") -> None:
    """Ten-second utterances at 8 kHz, cut from a folder's recordings or synthesised."""
    with write_table(output, WAVE) as table:
        for index, samples in enumerate(islice(_pieces(folder) if folder else _babble(), int(count))):
            table.write(f"u{index}", Audio(samples, RATE))


def _pieces(folder: str) -> Iterator[Array]:
    """Join the recordings end to end and cut them up, going round again if they run out."""
    paths, rest = find_audio(folder), np.zeros(0, np.float32)
    while True:
        heard = 0
        for path in paths:
            audio = read_audio(path)
            heard += len(audio.samples)
            rest = np.concatenate([rest, resample(audio.samples, audio.rate, RATE)])
            *whole, rest = np.split(rest, range(RATE * SECONDS, len(rest) + 1, RATE * SECONDS))
            yield from whole
        if not heard:
            raise InputError(f"{folder} holds no audio")


def _babble() -> Iterator[Array]:
    """Noise through a new spectral shape every 80 ms, with pauses, and a channel for each utterance."""
    rng, bins, count = np.random.default_rng(0), SOUND_SAMPLES // 2 + 1, RATE * SECONDS // SOUND_SAMPLES
    cosines = np.cos(np.outer(np.arange(1, 11), np.linspace(0, np.pi, bins))) / np.arange(2, 12)[:, None]
    sounds = 2 * rng.normal(size=(60, 10))
    while True:
        shapes = sounds[rng.integers(60, size=count)] + 0.5 * rng.normal(size=(count, 10)) + rng.normal(size=10)
        levels = np.where(rng.random(count) < 0.06, 2, 600 * rng.lognormal(0, 0.4, count))
        spectra = np.fft.rfft(rng.standard_normal((count, SOUND_SAMPLES), np.float32)) * np.exp(shapes @ cosines)
        yield (np.fft.irfft(spectra) * levels[:, None]).ravel()


def text(output: str, count: str) -> None:
    """Transcripts of 100 tokens from a vocabulary of 1,000 with Zipf's law."""
    rng = np.random.default_rng(0)
    rows = (" ".join(f"t{token}" for token in rng.zipf(1.2, 100) % 1000) for _ in range(int(count)))
    write_lines(output, (f"u{index} {row}" for index, row in enumerate(rows)))


def scores(output: str, count: str, layout: str, model: str = "m", test: str = "t") -> None:
    """Every one of 100 models on `count` tests, each line laid out as, for example, "{model} {test} {score}"."""
    rng, models = np.random.default_rng(list(f"{model}{test}".encode())), np.arange(SCORED_MODELS)

    def lines() -> Iterable[str]:
        for index in range(int(count)):
            targets = models == index % SCORED_MODELS
            values = (rng.normal(size=SCORED_MODELS) + 2 * targets).round(6)
            for number, (score, is_target) in enumerate(zip(values.tolist(), targets.tolist(), strict=True)):
                label = "target" if is_target else "nontarget"
                yield layout.format(model=f"{model}{number}", test=f"{test}{index}", score=score, label=label)

    write_lines(output, lines())


def ubm(output: str, num_gauss: str, dim: str) -> None:
    """A random GMM."""
    rng, shape = np.random.default_rng(0), (int(num_gauss), int(dim))
    weights = rng.dirichlet(np.full(shape[0], 10))
    write_gmm(output, DiagGmm(weights, 0.7 * rng.normal(size=shape), rng.uniform(0.3, 0.7, shape)))


def sessions(output: str, model: str, count: str, classes: str, seed: str = "1") -> None:
    """The statistics of five-minute sessions: session i is of class i % classes, heard through a random channel."""
    gmm, world, rng = read_gmm(model), np.random.default_rng(0), np.random.default_rng(int(seed))
    channels = 0.04 * world.standard_normal((SESSION_CHANNELS, gmm.means.size), np.float32)
    accents = 0.01 * world.standard_normal((int(classes), gmm.means.size), np.float32)
    means, deviations = gmm.means.astype(np.float32), np.sqrt(gmm.variances, dtype=np.float32)
    with write_table(output) as table:
        for index in range(int(count)):
            counts = rng.multinomial(SESSION_FRAMES, gmm.weights / gmm.weights.sum()).astype(np.float32)[:, None]
            offsets = accents[index % len(accents)] + rng.standard_normal(SESSION_CHANNELS, np.float32) @ channels
            noise = np.sqrt(12 * counts) * (rng.random(means.shape, np.float32) - 0.5)
            sums = counts * means + deviations * (counts * offsets.reshape(means.shape) + noise)
            table.write(f"s{index}", np.hstack([counts, sums]))


if __name__ == "__main__":
    try:
        {kind.__name__: kind for kind in (wav, text, scores, ubm, sessions)}[sys.argv[1]](*sys.argv[2:])
    except InputError as error:
        sys.exit(str(error))
