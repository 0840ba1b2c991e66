"""Linear prediction cepstra, by the autocorrelation method."""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import UsageError
from lidtools.features.frames import EPSILON, Cepstra, analyse_frames, window_function
from lidtools.features.options import FrameOptions
from lidtools.features.signal import Signal


def levinson(autocorrelation: Array) -> tuple[Array, Array]:
    """Solve for A(z) = 1 + sum a_m z^-m in each column: (P + 1, T) -> a (P + 1, T) and the residual energy (T,)."""
    predictor = np.zeros_like(autocorrelation)
    predictor[0] = 1
    residual = autocorrelation[0].copy()
    for m in range(1, len(predictor)):
        reflection = -np.einsum("mt,mt->t", predictor[:m], autocorrelation[m:0:-1]) / residual
        predictor[1 : m + 1] += reflection * predictor[m - 1 :: -1]
        residual *= 1 - reflection**2
    return predictor, residual


def predictor_to_cepstra(predictor: Array, residual: Array, count: int) -> Array:
    """Apply c_n = -a_n - sum_m (1 - m / n) a_m c_(n-m), with the log residual energy as c_0: (count, T)."""
    cepstra = np.zeros((count, len(residual)))
    cepstra[0] = np.log(residual)
    cepstra[1 : len(predictor)] = -predictor[1:count]
    for n in range(2, count):
        terms = min(n, len(predictor))
        cepstra[n] -= (1 - np.arange(1, terms) / n) @ (predictor[1:terms] * cepstra[n - 1 : n - terms : -1])
    return cepstra


def lp_cepstra(samples: Signal, key: str, options: FrameOptions, order: int, num_ceps: int) -> Cepstra:
    """Analyse a signal at `options.sample_frequency`. The key seeds the dither."""
    if order >= options.length:
        raise UsageError(f"--lpc-order must be below the frame's {options.length} samples, not {order}")
    window = window_function(options)[:, None]

    def analyse(block: Array) -> tuple[Array, Array]:
        frames = block * window
        lags = np.array([np.einsum("nt,nt->t", frames[lag:], frames[: len(frames) - lag]) for lag in range(order + 1)])
        lags[0] = lags[0] * (1 + 1e-10) + EPSILON  # a trace of white noise keeps silence and pure tones solvable
        cepstra = predictor_to_cepstra(*levinson(lags), num_ceps)
        return cepstra, cepstra[0]

    return analyse_frames(samples, key, options, num_ceps, analyse)
