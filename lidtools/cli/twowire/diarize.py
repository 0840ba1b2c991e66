"""Find who speaks when in summed calls of two people, and write RTTM.

It needs no trained model: it detects speech and changes, clusters the segments and resegments, on each call alone. The
channels of a recording are summed. RTTM times count from the start of the utterance, and those of the segments file
from the start of its recording. In the utt2spk file, the speakers of the call K are K-1 and K-2.

e.g.: diarize scp:calls.scp calls.rttm segments utt2spk
"""

from lidtools.cli.arguments import TextOutput
from lidtools.cli.audio import AudioName, AudioOptions, utterances
from lidtools.cli.loop import process
from lidtools.diarize.options import DiarizeOptions


def run(
    options: DiarizeOptions,
    source: AudioOptions,
    wav: AudioName,
    rttm: TextOutput,
    segments: TextOutput | None = None,
    utt2spk: TextOutput | None = None,
) -> None:
    from lidtools.diarize.turns import Turn, diarize
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.datadir import Segment
    from lidtools.io.rttm import rttm_lines, turn_segments

    def split(utterance: Utterance) -> tuple[Segment, list[Turn]]:
        track = utterance.track()
        return utterance.segment, diarize(track, track.rate, options)

    for key, (place, turns) in process(utterances(wav, source), split, threaded=True):
        rttm.write(rttm_lines(key, turns).encode())
        for name, side, cut in turn_segments(key, place, turns):
            if segments:
                segments.write(f"{name} {cut}\n".encode())
            if utt2spk:
                utt2spk.write(f"{name} {side}\n".encode())
