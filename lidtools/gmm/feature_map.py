"""Feature mapping (Reynolds, 2003): detect a recording's channel, then map its frames into a channel-free space."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError, NothingToDoError
from lidtools.gmm.feature_map_options import FeatureMapOptions
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """The `means` and `variances` (K, C, D) of K channel GMMs, whose Gaussians correspond to the root's."""

    KIND: ClassVar[str] = "feature-map"
    channels: tuple[str, ...]
    means: Array
    variances: Array


def channel_stats(kernel: Kernel, frames: Array) -> Array:
    """Return one recording's sums of [1, x, x^2] on the root GMM, (C, 1 + 2 D)."""
    if not len(frames):
        raise NothingToDoError("no frames")
    return kernel.accumulate(frames, order=2)[0].astype(np.float32)


def estimate_feature_map(
    root: DiagGmm, stats: Array, labels: Sequence[str] | None, options: FeatureMapOptions
) -> FeatureMap:
    """Adapt a GMM to each channel from `channel_stats` (N, C, 1 + 2 D). Without labels, cluster the recordings."""
    if not len(stats):
        raise InputError("expected some recordings, found none")
    if labels is not None:
        names, classes = np.unique(labels, return_inverse=True)
        return FeatureMap(tuple(map(str, names)), *_adapt(root, stats, classes, options.relevance))
    classes = _initial_classes(root, stats, options)
    for _ in range(options.num_iters):
        means, variances = _adapt(root, stats, classes, options.relevance)
        constants = -0.5 * (np.log(variances) + means**2 / variances).sum(axis=2, keepdims=True)
        packed = np.concatenate([constants, means / variances, -0.5 / variances], axis=2, dtype=np.float32)
        likelihoods = stats.reshape(len(stats), -1) @ packed.reshape(len(means), -1).T
        previous, classes = classes, np.unique(likelihoods.argmax(axis=1), return_inverse=True)[1]
        if (classes == previous).all():
            break
    names = np.arange(1, classes.max() + 2)
    return FeatureMap(tuple(f"channel{name}" for name in names), *_adapt(root, stats, classes, options.relevance))


def _adapt(root: DiagGmm, stats: Array, classes: Array, relevance: float) -> tuple[Array, Array]:
    """MAP: add `relevance` frames of each root Gaussian to each channel's sums."""
    prior = relevance * np.column_stack([np.ones(root.num_gauss), root.means, root.variances + root.means**2])
    sums = np.tile(prior, (classes.max() + 1, 1, 1))
    for recording, channel in zip(stats, classes, strict=True):
        sums[channel] += recording
    means, squares = np.split(sums[:, :, 1:] / sums[:, :, :1], 2, axis=2)
    return means, np.maximum(squares - means**2, 0.01 * root.variances)


def _initial_classes(root: DiagGmm, stats: Array, options: FeatureMapOptions) -> Array:
    """Run k-means on the directions in which the recordings move the root's means."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    counts = stats[:, :, :1]
    offsets = stats[:, :, 1 : 1 + root.dim] - counts * root.means.astype(np.float32)
    offsets *= np.sqrt(root.weights[:, None] / root.variances, dtype=np.float32)
    offsets /= counts + options.relevance
    offsets = offsets.reshape(len(stats), -1)
    offsets /= np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-30)
    clustering = KMeans(min(options.num_channels, len(stats)), n_init=3, max_iter=20, random_state=0, copy_x=False)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # copies give fewer channels
        return np.unique(clustering.fit_predict(offsets), return_inverse=True)[1]


class FeatureMapper:
    """Applies a feature map. Any number of threads may share it."""

    def __init__(self, root: DiagGmm, feature_map: FeatureMap) -> None:
        root.check_means(feature_map.means)
        pairs = zip(feature_map.means, feature_map.variances, strict=True)
        self.kernels = [Kernel(DiagGmm(root.weights, means, variances)) for means, variances in pairs]
        self.gains = np.sqrt(root.variances / feature_map.variances)
        self.shifts = root.means - self.gains * feature_map.means

    def detect(self, frames: Array) -> int:
        """Return the number of the channel whose GMM gives frames (T, D) the highest likelihood."""
        if not len(frames):
            raise NothingToDoError("no frames")
        return int(np.argmax([kernel.frame_likes(frames).sum(dtype=np.float64) for kernel in self.kernels]))

    def apply(self, frames: Array, channel: int) -> Array:
        """Return (x - mu_i^channel) sigma_i^root / sigma_i^channel + mu_i^root, with i the channel's best Gaussian."""
        blocks = np.array_split(frames, 1 + len(frames) // 4096)
        best = np.concatenate([self.kernels[channel].log_likelihoods(block).argmax(axis=1) for block in blocks])
        return (frames * self.gains[channel, best] + self.shifts[channel, best]).astype(np.float32)

    def __call__(self, frames: Array) -> tuple[int, Array]:
        """Return the detected channel and the mapped frames."""
        channel = self.detect(frames)
        return channel, self.apply(frames, channel)
