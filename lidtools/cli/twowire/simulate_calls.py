"""Make summed calls at 8 kHz, in which each group's speech alternates with as much speech of a partner.

A group is a model or a test: a line of group2utt, whose utterances are in DATA-DIR. Its partners are drawn from the
lines of partner2utt, whose utterances are in PARTNER-DIR, and have its gender and its level. Group G gives the calls
G-call1, G-call2 and so on, or just G if there is one. The clean table holds the same calls without the partner.

e.g.: simulate-calls --num-calls=3 eval enroll.spk2utt others others/spk2utt ark:calls.ark ark:clean.ark model2call
"""

from lidtools.cli.arguments import KeyLists, TextOutput
from lidtools.cli.audio import AudioWriter
from lidtools.cli.loop import process
from lidtools.diarize.options import SimulationOptions


def run(
    options: SimulationOptions,
    data_dir: str,
    group2utt: KeyLists,
    partner_dir: str,
    partner2utt: KeyLists,
    calls: AudioWriter,
    clean: AudioWriter,
    group2call: TextOutput,
    rttm: TextOutput | None = None,
) -> None:
    import numpy as np

    from lidtools.arrays import Array
    from lidtools.diarize.simulate import alternate
    from lidtools.diarize.speech import RATE
    from lidtools.diarize.turns import Turn
    from lidtools.features.signal import key_seed
    from lidtools.io.audio import Audio
    from lidtools.io.call_sources import SpeechSource
    from lidtools.io.rttm import rttm_lines

    source, partners = SpeechSource(data_dir, group2utt), SpeechSource(partner_dir, partner2utt)

    def simulate(group: str) -> list[tuple[Array, Array, list[Turn]]]:
        rng = np.random.default_rng([options.seed, key_seed(group)])
        drawn = partners.draw(options.num_calls, source.genders[group], source.speakers[group], rng)
        return [
            (own, *alternate(own, partners.excerpt(partner, len(own), rng), RATE, options, rng))
            for own, partner in zip(np.array_split(source.whole(group), len(drawn)), drawn, strict=True)
        ]

    for group, made in process(((group, group) for group in group2utt), simulate, threaded=True):
        keys = [f"{group}-call{number + 1}" for number in range(len(made))] if len(made) > 1 else [group]
        group2call.write(f"{group} {' '.join(keys)}\n".encode())
        for key, (own, call, turns) in zip(keys, made, strict=True):
            clean.write(key, Audio(own, RATE))
            calls.write(key, Audio(call, RATE))
            if rttm:
                rttm.write(rttm_lines(key, turns).encode())
