"""Run a whole front end, from audio at any rate to normalised speech frames.

--front-end names the chain, and any other flag changes it. The defaults shown are those of lid: 7 cepstra with SDC, for
languages. sid is 20 cepstra with deltas, for speakers. lpcc is 20 linear prediction cepstra with deltas, for GLDS,
and lpcc-flat adds --flatten. The lid-* chains are those that train-lid fuses.
Silence or steady noise is skipped with a warning.

e.g.: extract-feats --front-end=lid data/train ark,scp:feats.ark,feats.scp
"""

from contextlib import ExitStack
from dataclasses import dataclass

from lidtools.cli.arguments import MatrixWriter
from lidtools.cli.audio import AudioName, AudioOptions, analyse_each, utterances
from lidtools.features.options import FRONT_ENDS, FrontEndOptions
from lidtools.options import Options, option

PRESETS = ("front_end", FRONT_ENDS)


@dataclass(frozen=True)
class ExtractOptions(Options):
    front_end: str = option("lid", "The chain to start from.", choices=tuple(FRONT_ENDS))
    write_vad: str = option("", "Also write the voice decision of every frame here.", metavar="WSPECIFIER")


def run(
    options: ExtractOptions, source: AudioOptions, chain: FrontEndOptions, wav: AudioName, feats: MatrixWriter
) -> None:
    from lidtools.features.frontend import Analysis, analyse
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.codecs import VECTOR
    from lidtools.io.tables import write_table

    def extract(utterance: Utterance) -> Analysis:
        track = utterance.track()
        return analyse(track, track.rate, utterance.key, chain)

    with ExitStack() as stack:
        vad = options.write_vad and stack.enter_context(write_table(options.write_vad, VECTOR))
        for key, analysis in analyse_each(wav, utterances(wav, source), extract):
            feats.write(key, analysis.feats)
            if vad:
                vad.write(key, analysis.voiced.astype("float32"))
