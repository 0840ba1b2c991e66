"""Compute linear prediction cepstra from audio, which is resampled to --sample-frequency.

e.g.: compute-lpcc-feats --sample-frequency=8000 scp:wav.scp ark:lpcc.ark
"""

from lidtools.cli.arguments import MatrixWriter
from lidtools.cli.audio import AudioName, AudioOptions, analyse_each, utterances
from lidtools.features.options import LpccOptions


def run(options: LpccOptions, source: AudioOptions, wav: AudioName, feats: MatrixWriter) -> None:
    from lidtools.arrays import Array
    from lidtools.features.lpcc import lp_cepstra
    from lidtools.features.resample import resampled
    from lidtools.io.audio_tables import Utterance

    def compute(utterance: Utterance) -> Array:
        track = utterance.track()
        signal = resampled(track, track.rate, options.sample_frequency)
        return lp_cepstra(signal, utterance.key, options, options.lpc_order, options.num_ceps).values

    for key, cepstra in analyse_each(wav, utterances(wav, source), compute):
        feats.write(key, cepstra)
