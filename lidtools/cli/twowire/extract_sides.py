"""Join each speaker's turns in a call into one utterance, which any system can then enrol or score.

The RTTM may come from diarize or from any other diarizer. The side of speaker S in the call K has the key K-S. Each
line of call2side is a call and its sides.

e.g.: extract-sides scp:calls.scp calls.rttm ark,scp:sides.ark,wav.scp call2side
"""

from lidtools.cli.arguments import InputName, TextOutput
from lidtools.cli.audio import AudioName, AudioOptions, AudioWriter, utterances
from lidtools.cli.loop import join, process


def run(
    source: AudioOptions,
    wav: AudioName,
    rttm: InputName,
    sides: AudioWriter,
    call2side: TextOutput,
) -> None:
    from lidtools.diarize.turns import Turn, side_samples
    from lidtools.io.audio import Audio
    from lidtools.io.audio_tables import Utterance
    from lidtools.io.rttm import read_rttm, side_key

    def extract(entry: tuple[Utterance, list[Turn]]) -> dict[str, Audio]:
        utterance, turns = entry
        track = utterance.track()
        joined = side_samples(track, track.rate, turns)
        return {side_key(utterance.key, speaker): Audio(samples, track.rate) for speaker, samples in joined.items()}

    calls = join(utterances(wav, source), read_rttm(rttm), f"turn in {rttm}")
    for key, audio in process(calls, extract, threaded=True):
        for side in audio:
            sides.write(side, audio[side])
        call2side.write(f"{key} {' '.join(audio)}\n".encode())
