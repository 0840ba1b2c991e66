from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter, welch

from lidtools.features.flatten import flattened
from lidtools.features.frontend import extract_features
from lidtools.features.options import FRONT_ENDS

RATE = 8000
WHITE = 1000 * np.random.default_rng(0).standard_normal(20 * RATE)


@pytest.mark.parametrize("poles", [[1], [1, -0.8], [1, 0.6], [1, -0.7, 0.5]])
def test_any_channel_gives_the_standard_shape_at_the_same_power(poles):
    signal = lfilter([1], poles, WHITE)
    flat = flattened(signal, RATE)[:]
    hertz, power = welch(flat, RATE, nperseg=64, detrend=False)
    assert np.ptp(10 * np.log10(power * (1 + (hertz / 500) ** 2))[2:-1]) < 1.5
    assert flat.std() == pytest.approx(signal.std(), rel=0.1)


def test_slices_join_up():
    flat = flattened(WHITE, RATE)
    np.testing.assert_allclose(np.r_[flat[:10], flat[10:5000], flat[5000:]], flat[:], atol=0.01)


def test_a_filter_moves_flattened_lpcc_far_less():
    rng = np.random.default_rng(1)
    poles = 0.95 * np.exp(1j * rng.uniform(0.2, 2.8, (80, 3)))
    vowels = [lfilter([1], np.poly([*p, *p.conj()]).real, rng.normal(size=1000)) for p in poles]
    speech = np.concatenate([vowel / vowel.std() * rng.uniform(1000, 5000) for vowel in vowels])
    muffled = lfilter([0.1], [1, -1.4, 0.6], speech)

    def change(name):
        options = replace(FRONT_ENDS[name], drop_unvoiced=False)
        first, second = (extract_features(x, RATE, "a", options) for x in (speech, muffled))
        return np.mean((first - second) ** 2)

    assert change("lpcc-flat") < change("lpcc") / 2
