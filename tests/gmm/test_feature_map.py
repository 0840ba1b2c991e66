import numpy as np
import pytest
from scipy.stats import norm

from lidtools.gmm.feature_map import FeatureMapper, channel_stats, estimate_feature_map
from lidtools.gmm.feature_map_options import FeatureMapOptions
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm

ROOT = DiagGmm([0.5, 0.3, 0.2], [[-12.0, 0], [0, 12], [12, 0]], [[1.0, 2], [1, 1], [2, 1]])
CHANNELS = {"carbon": (0.8, 1.3), "cell": (-0.8, 0.7)}  # the shift and the gain of the deviations


def recording(rng, channel):
    """Return clean frames and the same frames through a channel."""
    shift, gain = CHANNELS[channel]
    components = rng.choice(3, 400, p=ROOT.weights)
    deviations = rng.normal(size=(400, 2)) * np.sqrt(ROOT.variances[components])
    return ROOT.means[components] + deviations, ROOT.means[components] + shift + gain * deviations


@pytest.mark.parametrize("labelled", [True, False])
def test_planted_channels_are_detected_and_undone(labelled):
    rng = np.random.default_rng(0)
    labels = list(CHANNELS) * 20
    stats = np.stack([channel_stats(Kernel(ROOT), recording(rng, label)[1]) for label in labels])
    feature_map = estimate_feature_map(ROOT, stats, labels if labelled else None, FeatureMapOptions(num_channels=2))
    mapper, detected = FeatureMapper(ROOT, feature_map), []
    for label in CHANNELS:
        clean, heard = recording(rng, label)
        detected.append(mapper.detect(heard))
        assert np.abs(mapper.apply(heard, detected[-1]) - clean).mean() < 0.05
    assert detected == [0, 1] if labelled else sorted(detected) == [0, 1]


def test_mapping_matches_the_formula_frame_by_frame():
    rng = np.random.default_rng(1)
    frames = rng.normal(size=(50, 2)) * 6
    feature_map = estimate_feature_map(ROOT, channel_stats(Kernel(ROOT), frames)[None], ["a"], FeatureMapOptions())
    means, deviations = feature_map.means[0], np.sqrt(feature_map.variances[0])
    for frame, mapped in zip(frames, FeatureMapper(ROOT, feature_map).apply(frames, 0), strict=True):
        best = (np.log(ROOT.weights) + norm.logpdf(frame, means, deviations).sum(axis=1)).argmax()
        expected = (frame - means[best]) * np.sqrt(ROOT.variances[best]) / deviations[best] + ROOT.means[best]
        np.testing.assert_allclose(mapped, expected, atol=1e-4)
