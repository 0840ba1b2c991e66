from dataclasses import replace

import numpy as np
import pytest
from scipy.fft import dct
from scipy.signal import lfilter

from lidtools.errors import NothingToDoError
from lidtools.features.frontend import analyse, extract_features
from lidtools.features.mfcc import mel_cepstra, mel_filters
from lidtools.features.options import FRONT_ENDS, MfccOptions

RATE = 8000
TIME = np.arange(20 * RATE) / RATE
WHITE = np.random.default_rng(0).standard_normal(len(TIME))
SYLLABLES = 3000 * lfilter([1], [1, -1.2, 0.7], np.roll(WHITE, 9999)) * np.maximum(np.sin(2 * np.pi * 2 * TIME), 0) ** 2
NO_SPEECH = {
    "empty": WHITE[:0],
    "under a frame": SYLLABLES[800:900],
    "silence": 0 * WHITE,
    "offset": 0 * WHITE + 5000,
    "white noise": 2000 * WHITE,
    "brown noise": 300 * lfilter([1], [1, -0.995], WHITE),
    "noise, then silence": 2000 * WHITE * (TIME < 8),
    "a click in hiss": 30 * WHITE * (1 + 300 * (abs(TIME - 5) < 0.025)),
    "hum": 9000 * np.sin(2 * np.pi * 50 * TIME) + 30 * WHITE,
    "tone": 9000 * np.sin(2 * np.pi * 440 * TIME),
}


@pytest.mark.parametrize("sound", NO_SPEECH)
@pytest.mark.parametrize("name", FRONT_ENDS)
def test_no_speech(name, sound):
    with pytest.raises(NothingToDoError):
        extract_features(NO_SPEECH[sound], RATE, "a", FRONT_ENDS[name])


@pytest.mark.parametrize(("name", "dimension"), [("lid", 56), ("sid", 40), ("lpcc", 40)])
def test_noisy_clipped_and_gapped_speech_gives_standard_features(name, dimension):
    for sound in (SYLLABLES + SYLLABLES.std() * WHITE, np.clip(50 * SYLLABLES, -32768, 32767), SYLLABLES * (TIME > 15)):
        feats = extract_features(sound, RATE, "a", FRONT_ENDS[name])
        np.testing.assert_allclose(feats.mean(axis=0), np.zeros(dimension), atol=1e-4)
        np.testing.assert_allclose(feats.std(axis=0), 1, atol=1e-4)


@pytest.mark.parametrize("pause", [1.5, 30])
@pytest.mark.parametrize("name", ["lid", "sid", "lpcc"])
def test_the_hiss_of_long_pauses_is_no_speech(name, pause):
    speech, gap = SYLLABLES[: 2 * RATE], np.zeros(round(pause * RATE))
    sound = np.concatenate([gap, speech, gap, speech, gap])
    voiced = analyse(sound + np.random.default_rng(1).normal(0, 200, len(sound)), RATE, "a", FRONT_ENDS[name]).voiced
    frames = round(100 * pause)
    assert voiced[frames + 12 : frames + 200 : 50].all()
    assert not voiced[: frames - 10].any() and not voiced[frames + 210 : 2 * frames + 190].any()


def test_keeping_unvoiced_frames_keeps_time_and_the_same_values():
    options = FRONT_ENDS["sid"]
    whole = analyse(SYLLABLES, RATE, "a", replace(options, drop_unvoiced=False))
    assert len(whole.feats) == 1998
    assert whole.voiced[12::50].all() and not whole.voiced[37::50].any()
    np.testing.assert_allclose(whole.feats[whole.voiced], extract_features(SYLLABLES, RATE, "a", options), atol=1e-4)


def test_dither_has_its_stated_power_and_follows_the_key():
    first, again, other = (mel_cepstra(0 * WHITE, key, MfccOptions(dither=2)) for key in "aab")
    assert np.exp(first.log_energy).mean() == pytest.approx(4 * 399, rel=0.02)
    np.testing.assert_array_equal(first.values, again.values)
    assert abs(np.corrcoef(first.log_energy, other.log_energy)[0, 1]) < 0.15


def test_root_cepstra_and_centred_sdc_follow_the_formulas():
    options = replace(FRONT_ENDS["lid-fast"], utterance_norm="none", drop_unvoiced=False)
    options = replace(options, cepstra=replace(options.cepstra, dither=0.0, cepstral_lifter=0.0))
    samples = SYLLABLES[:RATE] + 20 * WHITE[:RATE]
    found = analyse(samples, RATE, "key", options)

    frames = np.lib.stride_tricks.sliding_window_view(samples, 160)[::80]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames = (frames - 0.97 * np.column_stack([frames[:, 0], frames[:, :-1]])) * np.hanning(160) ** 0.85
    bands = np.abs(np.fft.rfft(frames, 256)) ** 2 @ mel_filters(options.cepstra, 256).T
    statics = dct((bands / bands[found.voiced].mean(axis=0)) ** 0.15, norm="ortho")[:, :7]

    def at(lag):
        return statics.take(np.arange(len(statics)) + lag, axis=0, mode="clip")

    expected = np.hstack([statics, *((at(lag + 1) - at(lag - 1)) / 2 for lag in (-4, -2, 0, 2, 4))])
    np.testing.assert_allclose(found.feats, expected, atol=1e-3)
