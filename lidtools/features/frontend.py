"""A whole front end: from audio at any rate to normalised speech frames."""

from dataclasses import dataclass

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import NothingToDoError
from lidtools.features.blocks import BLOCK_FRAMES, map_blocks
from lidtools.features.dynamics import add_deltas, shifted_deltas
from lidtools.features.flatten import flattened
from lidtools.features.frames import Cepstra
from lidtools.features.lpcc import lp_cepstra
from lidtools.features.mfcc import invertible, mel_cepstra, root_cepstra
from lidtools.features.normalise import VARIANCE_FLOOR, rasta, sliding_cmvn, warp_features
from lidtools.features.options import FrontEndOptions
from lidtools.features.resample import resampled
from lidtools.features.signal import Signal
from lidtools.features.vad import energy_vad, modulation_depth, without_pauses


@dataclass(frozen=True)
class Analysis:
    feats: Array  # (voiced frames, D), or (T, D) without `drop_unvoiced`
    voiced: Array  # bool (T,); frame t starts at t times the frame shift


def _speech_frames(cepstra: Cepstra, options: FrontEndOptions) -> Array:
    voiced = energy_vad(cepstra.log_energy, options.vad)
    if not voiced.any():
        raise NothingToDoError("no speech: it is silent")
    if options.min_modulation:
        voiced = without_pauses(voiced, cepstra.log_energy, cepstra.level, options.vad, options.min_modulation)
    if modulation_depth(cepstra.level[voiced]) < options.min_modulation:
        raise NothingToDoError("no speech: it holds only a steady or very brief sound")
    return voiced


def _stack_dynamics(statics: Array, keep: Array, options: FrontEndOptions) -> Array:
    """Add deltas or SDC block by block, so that only the frames to keep are ever held at full width."""
    sdc, deltas = options.sdc, options.deltas
    stack, margin = {
        "sdc": (lambda block: shifted_deltas(block, sdc), sdc.d + sdc.p * sdc.k),
        "deltas": (lambda block: add_deltas(block, deltas), deltas.delta_order * deltas.delta_window),
        "none": (lambda block: block, 0),
    }[options.dynamics]
    return map_blocks(stack, statics, margin, keep)


def _standardise(feats: Array, speech: Array) -> None:
    """Give the rows marked in `speech` zero mean and unit variance, and move the others with them, in place."""
    share = (speech / np.count_nonzero(speech)).astype(np.float32)
    blocks = [slice(first, first + BLOCK_FRAMES) for first in range(0, len(feats), BLOCK_FRAMES)]
    feats -= np.sum([share[block] @ feats[block] for block in blocks], axis=0)
    variance = np.sum([share[block] @ np.square(feats[block]) for block in blocks], axis=0)
    feats *= 1 / np.sqrt(np.maximum(variance, VARIANCE_FLOOR))


def analyse(samples: Signal, rate: float, key: str, options: FrontEndOptions) -> Analysis:
    """Return the features with the voice decision of every frame. Raise NothingToDoError if there is no speech."""
    signal = resampled(samples, rate, options.cepstra.sample_frequency)
    if options.flatten:
        signal = flattened(signal, options.cepstra.sample_frequency)
    if options.lpc_order:
        cepstra = lp_cepstra(signal, key, options.cepstra, options.lpc_order, options.cepstra.num_ceps)
    else:
        cepstra = mel_cepstra(signal, key, invertible(options.cepstra) if options.root else options.cepstra)
    voiced = _speech_frames(cepstra, options)

    statics = root_cepstra(cepstra.values, voiced, options.root, options.cepstra) if options.root else cepstra.values
    del cepstra
    if not options.keep_c0:
        statics = statics[:, :-1] if options.cepstra.htk_compat and not options.lpc_order else statics[:, 1:]
    if options.channel_norm == "cmn":
        statics = sliding_cmvn(statics, options.cmvn)
    elif options.channel_norm == "rasta":
        statics = rasta(statics, options.rasta)

    keep = voiced if options.drop_unvoiced else np.ones_like(voiced)
    feats = _stack_dynamics(statics, keep, options)
    if options.utterance_norm == "mvn":
        _standardise(feats, voiced[keep])
    elif options.utterance_norm == "warp":
        feats = warp_features(feats, options.warp)
    return Analysis(feats, voiced)


def extract_features(samples: Signal, rate: float, key: str, options: FrontEndOptions) -> Array:
    """Return the speech frames of one channel at int16 scale: float32 (frames, D). The key seeds the dither.

    `options.FRONT_ENDS` holds the named chains. Raise NothingToDoError if there is no speech.
    """
    return analyse(samples, rate, key, options).feats
