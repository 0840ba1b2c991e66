"""Long-term spectrum equalisation: give every recording the same broad spectral shape before it is analysed.

Subtracting the cepstral mean undoes a filter only if the cepstra are linear in the log spectrum. Those of a linear
predictor are not, as it spends its poles where the spectrum is strong.
"""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.features.signal import Signal, convolve, padded_slice

FRAME_SECONDS = 0.016
FRAMES_PER_READ = 1024
SMOOTHING = np.hanning(9) / 4  # over bins of 62.5 Hz
CORNER_HERTZ = 500
POWER_FLOOR = 1e-3


@dataclass(frozen=True)
class _Filtered:
    source: Signal
    response: Array  # centred, of even length

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, span: slice) -> Array:
        start, stop, _ = span.indices(len(self))
        margin = len(self.response) // 2
        piece = padded_slice(self.source, start - margin, stop + margin, mirror=True)
        return convolve(piece, self.response)[2 * margin :]


def _mean_power(signal: Signal, length: int) -> Array:
    """Average the power spectra of frames that do not overlap: (length / 2 + 1,)."""
    count = len(signal) // length
    window, total = np.hanning(length).astype(np.float32), np.zeros(length // 2 + 1)
    for first in range(0, count, FRAMES_PER_READ):
        frames = padded_slice(signal, first * length, min(first + FRAMES_PER_READ, count) * length).reshape(-1, length)
        spectra = np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * window)
        total += np.square(np.abs(spectra), dtype=np.float64).sum(axis=0)
    return total / count


def flattened(signal: Signal, rate: float) -> Signal:
    """Filter a signal, as it is sliced, so that its smoothed spectrum is flat to 500 Hz and then falls 6 dB an octave.

    That is about the shape of speech, which pre-emphasis expects. The power stays the same.
    """
    length = 2 * round(FRAME_SECONDS * rate / 2)
    if len(signal) < length:
        return signal
    power = _mean_power(signal, length) + POWER_FLOOR
    envelope = np.exp(np.convolve(np.pad(np.log(power), len(SMOOTHING) // 2, "reflect"), SMOOTHING, "valid"))
    gain = 1 / (envelope * (1 + (np.fft.rfftfreq(length, 1 / rate) / CORNER_HERTZ) ** 2))
    gain *= power.sum() / (gain @ power)
    return _Filtered(signal, np.fft.fftshift(np.fft.irfft(np.sqrt(gain))))
