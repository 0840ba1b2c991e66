"""Simulated recording conditions: speed, room, microphone, noise and telephone handset."""

from fractions import Fraction

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.features.options import AugmentOptions
from lidtools.features.resample import resample
from lidtools.features.signal import Signal, convolve, key_seed

FULL_SCALE = 32767
MU = 255
RIPPLES = 8


def _rms(samples: Array) -> float:
    return max(float(np.sqrt(np.mean(np.square(samples), dtype=np.float64))), 1e-10)


def change_speed(samples: Signal, speed: float) -> Array:
    """Resample so that the signal plays `speed` times faster at its old rate."""
    ratio = Fraction(speed).limit_denominator(1000)
    return resample(samples, ratio.numerator, ratio.denominator)


def reverberate(samples: Array, rate: int, rt60: float, rng: np.random.Generator) -> Array:
    """Add a diffuse tail, 0 to 10 dB below the direct sound, that decays by 60 dB in `rt60` seconds."""
    length = max(round(rt60 * rate), 2)
    response = rng.standard_normal(length) * 1e-3 ** (np.arange(length) / length)
    response *= 10 ** (rng.uniform(-10, 0) / 20) / np.linalg.norm(response[1:])
    response[0] = 1
    wet = convolve(samples, response)
    return wet * (_rms(samples) / _rms(wet))


def equalise(samples: Array, decibels: float, rng: np.random.Generator) -> Array:
    """Filter by a random smooth response, and keep the level.

    The gain in dB is sum_k a_k cos(k pi f / Nyquist), where a_k has the standard deviation `decibels` / k.
    """
    orders = np.arange(1, RIPPLES + 1)
    gain = (rng.normal(0, decibels, RIPPLES) / orders) @ np.cos(np.outer(orders, np.linspace(0, np.pi, 129)))
    filtered = convolve(samples, np.fft.fftshift(np.fft.irfft(10 ** (gain / 20))), 128)
    return filtered * (_rms(samples) / _rms(filtered))


def coloured_noise(length: int, rate: int, rng: np.random.Generator) -> Array:
    """Return Gaussian noise whose spectrum falls by 0 to 6 dB an octave above 100 Hz."""
    gain = np.maximum(np.fft.rfftfreq(512, 1 / rate), 100) ** -rng.uniform(0, 1)
    return convolve(rng.standard_normal(length, np.float32), np.fft.fftshift(np.fft.irfft(gain)), 256)


def add_noise(samples: Array, noise: Array, snr: float, rng: np.random.Generator) -> Array:
    """Mix in `noise`, looped from a random start, at `snr` dB below the power of the whole signal."""
    if not noise.any():
        raise InputError("the noise is silent")
    stretch = noise.take(rng.integers(len(noise)) + np.arange(len(samples)), mode="wrap")
    return samples + stretch * (_rms(samples) / _rms(stretch) * 10 ** (-snr / 20))


def apply_handset(samples: Array, rate: int, number: int) -> Array:
    """Pass a signal through handset `number`: a telephone band with a tilt and resonances, saturation, and mu-law."""
    rng = np.random.default_rng(number)
    taps = 2 * round(0.016 * rate)
    hertz = np.maximum(np.fft.rfftfreq(taps, 1 / rate), 1)
    octaves = np.log2(hertz / 1000)
    decibels = rng.uniform(-4, 4) * octaves
    for _ in range(3):
        decibels += rng.uniform(-9, 9) * np.exp(-(((octaves - rng.uniform(-1.5, 1.7)) / rng.uniform(0.2, 0.7)) ** 2))
    band = (1 + (rng.uniform(150, 450) / hertz) ** 8) * (1 + (hertz / rng.uniform(2800, 3700)) ** 24)
    response = np.fft.fftshift(np.fft.irfft(10 ** (decibels / 20) / np.sqrt(band))) * np.hanning(taps + 1)[:-1]
    filtered = convolve(samples, response, taps // 2)

    saturated = np.tanh(filtered / (rng.uniform(3, 12) * _rms(filtered)))
    line = saturated * min(_rms(samples) / FULL_SCALE / _rms(saturated), 1)
    step = float(np.log1p(MU)) / 127
    return np.sign(line) * np.expm1(np.rint(np.log1p(MU * np.abs(line)) / step) * step) * (FULL_SCALE / MU)


def augment(samples: Signal, rate: int, key: str, options: AugmentOptions, noise: Array | None = None) -> Array:
    """Apply the chosen conditions in the order in which sound meets them, and turn down whatever would clip.

    `noise` is a recording at the same rate, to add in place of coloured noise.
    """
    if not len(samples):
        raise NothingToDoError("it has no samples")
    room, background, line, microphone = np.random.default_rng([options.seed, key_seed(key)]).spawn(4)
    result = change_speed(samples, options.speed)
    if options.rt60:
        result = reverberate(result, rate, options.rt60, room)
    if options.equaliser:
        result = equalise(result, options.equaliser, microphone)
    if options.snr is not None:
        noise = coloured_noise(len(result), rate, background) if noise is None else noise
        result = add_noise(result, noise, options.snr, background)
    if options.num_handsets:
        result = apply_handset(result, rate, options.first_handset + int(line.integers(options.num_handsets)))
    return result / max(float(np.abs(result).max()) / (FULL_SCALE + 1), 1)
