"""MLLR transforms as speaker features (Stolcke et al., 2005).

Each class has an affine transform of the UBM's means, m_c = b + A mu_c, fitted to a recording by maximum likelihood.
"""

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.stats import check_stats
from lidtools.vectors.expansion_options import MllrOptions


def regression_classes(ubm: DiagGmm, count: int) -> list[Array]:
    """Cluster the Gaussians into `count` lists of indices, by halving the largest along its principal axis."""
    if count > len(ubm.weights):
        raise InputError(f"expected at most one regression class for each of {len(ubm.weights)} Gaussians, not {count}")
    points = np.hstack([ubm.means / np.sqrt(ubm.weights @ ubm.variances), np.log(ubm.variances) / np.sqrt(2)])
    classes = [np.arange(len(points))]
    while len(classes) < count:
        classes.sort(key=len)
        members = classes.pop()
        centred = points[members] - points[members].mean(axis=0)
        axis = np.linalg.svd(centred, full_matrices=False)[2][0]
        axis = axis * np.sign(axis[np.abs(axis).argmax()])
        classes += np.array_split(members[np.argsort(centred @ axis, kind="stable")], 2)
    return sorted(map(np.sort, classes), key=lambda members: int(members[0]))


class MllrExpansion:
    """Turns statistics into transforms, with what depends only on the UBM computed once."""

    def __init__(self, ubm: DiagGmm, options: MllrOptions) -> None:
        self.ubm = ubm
        self.classes = regression_classes(ubm, options.num_classes)
        self.extended = np.hstack([np.ones((len(ubm.means), 1)), ubm.means])
        self.outer = np.einsum("ci,cj->cij", self.extended, self.extended).reshape(len(ubm.means), -1)
        self.outer = self.outer.astype(np.float32)
        # The prior is what `prior_frames` frames drawn from the UBM would add to the diagonal of G_d.
        spread = ubm.weights @ self.extended**2
        spread = np.maximum(spread, 1e-3 * np.append(1, ubm.weights @ ubm.variances))
        self.ridge = options.prior_frames * np.outer(ubm.weights @ (1 / ubm.variances), spread)

    def transform(self, stats: Array, members: Array) -> Array:
        """Return [b, A - I], (D, 1 + D), from the statistics (C, 1 + D) of the Gaussians in `members`.

        Row d solves G_d w_d = k_d, with G_d = sum_c n_c / var_cd xi_c xi_c' and xi_c = [1, mu_c].
        """
        counts, variances = stats[members, :1], self.ubm.variances[members]
        size = self.extended.shape[1]
        systems = ((counts / variances).T.astype(np.float32) @ self.outer[members]).astype(np.float64)
        systems[:, :: size + 1] += self.ridge
        targets = ((stats[members, 1:] - counts * self.ubm.means[members]) / variances).T @ self.extended[members]
        return np.linalg.solve(systems.reshape(-1, size, size), targets[:, :, None])[:, :, 0]

    def __call__(self, stats: Array) -> Array:
        """Concatenate the transforms of all classes.

        Statistics (C, 1 + D) use the regression classes. Statistics (K C, 1 + D), stacked for K classes of frames such
        as phone classes, give one transform of all the Gaussians for each of those.
        """
        components, size = self.extended.shape
        if stats.ndim != 2 or stats.shape[1] != size or len(stats) % components or not len(stats):
            found = " x ".join(map(str, stats.shape))
            raise InputError(f"expected statistics of {components} x {size}, or a stack of them, found {found}")
        parts = stats.reshape(-1, components, size)
        check_stats(self.ubm, parts.sum(axis=0))
        if len(parts) == 1:
            transforms = [self.transform(stats, members) for members in self.classes]
        else:
            transforms = [self.transform(part, np.flatnonzero(part[:, 0])) for part in parts]
        return np.concatenate(transforms, axis=None).astype(np.float32)
