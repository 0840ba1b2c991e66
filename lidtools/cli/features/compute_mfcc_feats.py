"""Compute mel-frequency cepstra from audio.

e.g.: compute-mfcc-feats --sample-frequency=8000 --allow-downsample scp:wav.scp ark:mfcc.ark
"""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lidtools.cli.arguments import MatrixWriter
from lidtools.cli.audio import AudioName, AudioOptions, analyse_each, utterances
from lidtools.cli.loop import join
from lidtools.errors import InputError, NothingToDoError, UsageError
from lidtools.features.options import MfccOptions
from lidtools.io.log import warn
from lidtools.options import option

if TYPE_CHECKING:
    from lidtools.io.audio import Track
    from lidtools.io.audio_tables import Utterance


@dataclass(frozen=True)
class ComputeMfccOptions(AudioOptions):
    channel: int = option(
        -1, "Channel to use, from 0; -1 expects mono, and takes the first with a warning.", minimum=-1
    )
    allow_downsample: bool = option(False, "Resample audio whose rate is above --sample-frequency.")
    allow_upsample: bool = option(False, "Resample audio whose rate is below --sample-frequency.")
    min_duration: float = option(0.0, "Skip utterances shorter than this many seconds.")
    subtract_mean: bool = option(False, "Subtract each utterance's mean.")
    vtln_map: str = option("", "Warp factors by utterance, or by speaker with --utt2spk.", metavar="RSPECIFIER")
    utt2spk: str = option("", "The speaker of each utterance, for --vtln-map.", metavar="RSPECIFIER")
    write_utt2dur: str = option("", "Also write each utterance's duration in seconds here.", metavar="WSPECIFIER")
    output_format: str = option("kaldi", "HTK output is not supported.", choices=("kaldi",))
    debug_mel: bool = option(False, "Not supported.")
    max_feature_vectors: int = option(-1, "Has no effect, as in Kaldi.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.debug_mel:
            raise UsageError("--debug-mel is not supported")
        if self.utt2spk and not self.vtln_map:
            raise UsageError("--utt2spk is only for use with --vtln-map")


def _warped(
    entries: "Iterator[tuple[str, Utterance]]", options: ComputeMfccOptions, mfcc: MfccOptions
) -> "Iterator[tuple[str, tuple[Utterance, MfccOptions]]]":
    """Pair each utterance with the options that hold its warp factor."""
    from lidtools.io.codecs import REAL
    from lidtools.io.tables import read_table
    from lidtools.io.text import read_map

    if not options.vtln_map:
        return ((key, (utterance, mfcc)) for key, utterance in entries)
    warps = {key: replace(mfcc, vtln_warp=warp) for key, warp in read_table(options.vtln_map, REAL)}
    if options.utt2spk:
        warps = {key: warps[speaker] for key, speaker in read_map(options.utt2spk).items() if speaker in warps}
    return join(entries, warps, "warp factor")


def _checked_track(utterance: "Utterance", options: ComputeMfccOptions, rate: float) -> "Track":
    track = utterance.track()
    if len(track) < options.min_duration * track.rate:
        raise NothingToDoError(f"its {len(track) / track.rate:g} s are under --min-duration")
    if track.rate != rate and not (options.allow_downsample if track.rate > rate else options.allow_upsample):
        flag = "--allow-downsample" if track.rate > rate else "--allow-upsample"
        raise InputError(f"expected {rate:g} Hz, found {track.rate} Hz; give --sample-frequency or {flag}")
    if track.channel is None and track.recording.channels > 1:
        warn(f"key {utterance.key}: taking the first of {track.recording.channels} channels; --channel chooses")
        return replace(track, channel=0)
    return track


def run(mfcc: MfccOptions, options: ComputeMfccOptions, wav: AudioName, feats: MatrixWriter) -> None:
    from lidtools.arrays import Array
    from lidtools.features.mfcc import mel_cepstra
    from lidtools.features.resample import resampled
    from lidtools.io.codecs import REAL
    from lidtools.io.tables import write_table

    def compute(entry: "tuple[Utterance, MfccOptions]") -> tuple[Array, float]:
        utterance, settings = entry
        track = _checked_track(utterance, options, mfcc.sample_frequency)
        cepstra = mel_cepstra(resampled(track, track.rate, mfcc.sample_frequency), utterance.key, settings).values
        if options.subtract_mean:
            cepstra -= cepstra.mean(axis=0, dtype=float)
        return cepstra, len(track) / track.rate

    with ExitStack() as stack:
        durations = options.write_utt2dur and stack.enter_context(write_table(options.write_utt2dur, REAL))
        entries = _warped(utterances(wav, options), options, mfcc)
        for key, (cepstra, duration) in analyse_each(wav, entries, compute, lambda entry: entry[0]):
            feats.write(key, cepstra)
            if durations:
                durations.write(key, duration)
