import numpy as np
import pytest

from lidtools.features.augment import augment
from lidtools.features.options import AugmentOptions

RATE = 8000
TONE = (3000 * np.sin(2 * np.pi * 500 * np.arange(2 * RATE) / RATE)).astype(np.float32)


def decibels(samples):
    return 10 * np.log10(np.mean(np.abs(samples) ** 2))


def test_speed_moves_length_and_pitch():
    fast = augment(TONE, RATE, "a", AugmentOptions(speed=1.25))
    assert len(fast) == 12800
    assert np.abs(np.fft.rfft(fast)).argmax() * RATE / len(fast) == 625


@pytest.mark.parametrize("noise", [None, np.array([1.0, -2.0, 1.0])])
def test_noise_has_the_asked_ratio(noise):
    noisy = augment(TONE, RATE, "a", AugmentOptions(snr=12), noise)
    assert decibels(TONE) - decibels(noisy - TONE) == pytest.approx(12, abs=0.01)


def test_the_room_decays_by_60_decibels_in_rt60():
    response = augment(np.r_[1e4, np.zeros(RATE)], RATE, "a", AugmentOptions(rt60=0.5))
    assert decibels(response[400:800]) - decibels(response[2400:2800]) == pytest.approx(30, abs=2)


def test_the_equaliser_strays_as_far_as_asked_and_keeps_the_level():
    click = np.r_[np.zeros(512), 1e3, np.zeros(511)]
    responses = [augment(click, RATE, str(key), AugmentOptions(equaliser=10)) for key in range(300)]
    assert [decibels(response) for response in responses] == pytest.approx([decibels(click)] * 300, abs=0.01)
    gains = 20 * np.log10(np.abs(np.fft.rfft(responses)))
    # A cosine of amplitude 10 / k has the variance 50 / k^2.
    assert gains.var(axis=1).mean() == pytest.approx(sum(50 / k**2 for k in range(1, 9)), rel=0.2)


def test_a_handset_is_a_telephone_band_that_its_number_fixes():
    white = 2000 * np.random.default_rng(0).standard_normal(RATE)
    first, again, other = (
        augment(white, RATE, key, AugmentOptions(num_handsets=1, first_handset=number))
        for key, number in [("a", 3), ("b", 3), ("a", 4)]
    )
    np.testing.assert_array_equal(first, again)
    assert decibels(first - other) > decibels(first) - 15
    spectrum = np.fft.rfft(first)
    assert decibels(spectrum[500:2500]) > decibels(spectrum[:60]) + 15


def test_silence_stays_silent_and_nothing_clips():
    options = AugmentOptions(speed=0.9, rt60=0.3, equaliser=10, snr=0, num_handsets=5)
    assert not augment(0 * TONE, RATE, "a", options).any()
    assert np.abs(augment(10 * TONE, RATE, "a", AugmentOptions(snr=0))).max() <= 32768
