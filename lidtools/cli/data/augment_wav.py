"""Copy audio to a table of 16-bit WAV, at another rate or speed, or through a simulated room, noise or handset.

With --sample-frequency alone it decodes and resamples, so that later passes over compressed audio are quick. The result
depends only on the audio, its key and --seed.

e.g.: augment-wav --snr=15 --num-handsets=8 --prefix=noisy- data/train ark,scp:noisy.ark,noisy.scp
"""

from dataclasses import dataclass
from functools import cache

from lidtools.cli.audio import AudioName, AudioOptions, AudioWriter, utterances
from lidtools.cli.loop import process
from lidtools.errors import UsageError
from lidtools.features.options import MAX_RATE, MIN_RATE, AugmentOptions
from lidtools.options import option


@dataclass(frozen=True)
class CopyAudioOptions(AudioOptions):
    sample_frequency: int | None = option(None, "Resample to this rate first.", minimum=MIN_RATE, maximum=MAX_RATE)
    noise: str = option("", "A recording to add at --snr, in place of coloured noise.", metavar="FILE")
    prefix: str = option("", "Put this in front of each key.")


def run(
    conditions: AugmentOptions,
    options: CopyAudioOptions,
    wav: AudioName,
    output: AudioWriter,
) -> None:
    from lidtools.features.augment import augment
    from lidtools.features.resample import resample, resampled
    from lidtools.io.audio import Audio, cut, open_location
    from lidtools.io.audio_tables import Utterance

    if options.noise and conditions.snr is None:
        raise UsageError("--noise needs --snr")
    noise = cut(open_location(options.noise)) if options.noise else None
    noise_at = cache(lambda rate: None if noise is None else resample(noise, noise.rate, rate))

    def convert(utterance: Utterance) -> Audio:
        track = utterance.track()
        rate = options.sample_frequency or track.rate
        return Audio(augment(resampled(track, track.rate, rate), rate, utterance.key, conditions, noise_at(rate)), rate)

    for key, audio in process(utterances(wav, options), convert, threaded=True):
        output.write(options.prefix + key, audio)
