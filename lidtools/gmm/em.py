"""Maximum-likelihood training of a GMM: accumulate, update, split, and the loop over them."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from lidtools.arrays import Array
from lidtools.errors import InputError
from lidtools.gmm.kernel import Kernel
from lidtools.gmm.model import DiagGmm
from lidtools.gmm.options import UbmOptions, UpdateOptions
from lidtools.parallel import ordered_map

FRAMES_PER_GAUSSIAN = 10
TRAINING_PERTURBATION = 0.1
MAX_STEPS = 4


class Utterance(NamedTuple):
    """`frames` (T x D), perhaps with `weights` (T) and a `selection` of Gaussians (T x n)."""

    frames: Array
    weights: Array | None = None
    selection: Array | None = None


@dataclass(frozen=True, eq=False)
class Accumulators:
    """Posterior-weighted sums of [1, x, x^2] (C x (1 + order D)), where the order is 0, 1 or 2."""

    sums: Array
    dim: int

    @property
    def order(self) -> int:
        return (self.sums.shape[1] - 1) // self.dim

    @property
    def counts(self) -> Array:
        return self.sums[:, 0]

    @property
    def first_order(self) -> Array:
        return self.sums[:, 1 : 1 + self.dim]

    @property
    def second_order(self) -> Array:
        return self.sums[:, 1 + self.dim :]

    def __add__(self, other: "Accumulators") -> "Accumulators":
        if (self.sums.shape, self.dim) != (other.sums.shape, other.dim):
            raise InputError(f"expected accumulators of {self}, found {other}")
        return Accumulators(self.sums + other.sums, self.dim)

    def __str__(self) -> str:
        return f"{len(self.sums)} Gaussians in {self.dim} dimensions with update flags {('w', 'mw', 'mvw')[self.order]}"


def order_needed(flags: str) -> int:
    """Return the order of the sums that updating `flags` (a subset of "mvw") takes."""
    return 2 if "v" in flags else 1 if "m" in flags else 0


def accumulate(
    kernel: Kernel, utterances: Iterable[Utterance], order: int = 2, threads: int | None = None
) -> tuple[Accumulators, float]:
    """Run the E-step on a stream of utterances. Return the accumulators and the total log-likelihood."""

    def run(pieces: list[Utterance]) -> tuple[Array, float]:
        frames, weights, selection = (
            None if part[0] is None else np.concatenate(part) for part in zip(*pieces, strict=True)
        )
        return kernel.accumulate(cast(Array, frames), order, weights, selection)

    sums, total = np.zeros((kernel.gmm.num_gauss, 1 + order * kernel.gmm.dim)), 0.0
    for part, likelihood in ordered_map(run, _chunks(utterances, kernel.chunk_frames), threads):
        sums += part
        total += likelihood
    return Accumulators(sums, kernel.gmm.dim), total


def _chunks(utterances: Iterable[Utterance], size: int) -> Iterator[list[Utterance]]:
    """Regroup utterances into pieces that can be joined into at most `size` frames."""
    pieces: list[Utterance] = []
    room, layout = size, None
    for utterance in utterances:
        start, shapes = 0, [None if part is None else part.shape[1:] for part in utterance]
        while start < len(utterance.frames):
            if pieces and (not room or shapes != layout):
                yield pieces
                pieces, room = [], size
            piece = Utterance._make(None if part is None else part[start : start + room] for part in utterance)
            pieces.append(piece)
            start, room, layout = start + len(piece.frames), room - len(piece.frames), shapes
    if pieces:
        yield pieces


def update(gmm: DiagGmm, accs: Accumulators, options: UpdateOptions, flags: str = "mvw") -> DiagGmm:
    """Run the M-step on the means, variances and weights that `flags` names, with Kaldi's floors."""
    if (len(accs.sums), accs.dim) != gmm.means.shape or accs.order < order_needed(flags):
        raise InputError(
            f"expected accumulators of {gmm.num_gauss} Gaussians in {gmm.dim} dimensions "
            f"with update flags {flags}, found {accs}"
        )
    if accs.counts.sum() <= 0:
        raise InputError("expected accumulators that hold some frames, found a total count of 0")
    shares = accs.counts / accs.counts.sum()
    sound = (accs.counts > options.min_gaussian_occupancy) & (shares > options.min_gaussian_weight)
    counts = accs.counts[sound, None]

    weights, means, variances = gmm.weights, gmm.means.copy(), gmm.variances.copy()
    if "w" in flags:
        weights = np.maximum(shares, options.min_gaussian_weight)
    if "m" in flags:
        means[sound] = accs.first_order[sound] / counts
    if "v" in flags:
        spread = (accs.second_order[sound] - 2 * means[sound] * accs.first_order[sound]) / counts + means[sound] ** 2
        variances[sound] = np.maximum(spread, options.min_variance)

    if sound.all() or not options.remove_low_count_gaussians:
        return DiagGmm(weights, means, variances)
    sound[-1] |= not sound.any()
    return DiagGmm(weights[sound] / (weights[sound].sum() or 1), means[sound], variances[sound])


def objective(gmm: DiagGmm, accs: Accumulators) -> float:
    """Return the EM objective, less any term whose sums were not accumulated."""
    return float(np.vdot(gmm.coefficients()[:, : accs.sums.shape[1]], accs.sums))


def split(gmm: DiagGmm, num_gauss: int, perturbation: float, rng: "np.random.Generator") -> DiagGmm:
    """Halve the heaviest Gaussian until there are `num_gauss`. `perturbation` is in standard deviations."""
    if num_gauss == gmm.num_gauss:
        return gmm
    if num_gauss < gmm.num_gauss:
        raise InputError(f"expected a target of at least the model's {gmm.num_gauss} Gaussians, found {num_gauss}")
    weights = np.resize(gmm.weights, num_gauss)
    means, variances = (np.resize(values, (num_gauss, gmm.dim)) for values in (gmm.means, gmm.variances))
    heaviest = sorted((-weight, index) for index, weight in enumerate(gmm.weights))
    for new in range(gmm.num_gauss, num_gauss):
        old = heapq.heappop(heaviest)[1]
        step = perturbation * np.sqrt(variances[old]) * rng.standard_normal(gmm.dim)
        weights[new] = weights[old] = weights[old] / 2
        means[new], means[old], variances[new] = means[old] + step, means[old] - step, variances[old]
        heapq.heappush(heaviest, (-weights[old], old))
        heapq.heappush(heaviest, (-weights[new], new))
    return DiagGmm(weights, means, variances)


def sample_frames(utterances: Iterable[Array], options: UbmOptions) -> Array:
    """Draw `options.num_frames` frames uniformly from a stream of utterances, or all if there are fewer."""
    rng = np.random.default_rng(abs(options.srand))
    kept, seen, limit = np.empty((0, 0), np.float32), 0, options.num_frames
    for frames in filter(len, utterances):
        if seen and frames.shape[1] != kept.shape[1]:
            raise InputError(f"expected features of dimension {kept.shape[1]}, as before, found {frames.shape[1]}")
        room = min(max(limit - seen, 0), len(frames))
        if seen + room > len(kept) < limit:
            kept.resize((min(limit, 2 * (seen + room)), frames.shape[1]), refcheck=False)
        kept[seen : seen + room] = frames[:room]
        slots = (rng.random(len(frames) - room) * np.arange(seen + room + 1, seen + len(frames) + 1)).astype(np.intp)
        kept[slots[slots < limit]] = frames[room:][slots < limit]
        seen += len(frames)
    return kept[:seen]


def train_ubm(
    frames: Array,
    options: UbmOptions,
    report: Callable[[int, DiagGmm, float], None] | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> DiagGmm:
    """Train a GMM from nothing on all of `frames` (T x D); `sample_frames` draws them from a corpus.

    An iteration is one pass over the frames. In the first half of training a pass updates the model up to four times,
    each on a share of the frames, which reaches a better optimum at the same cost. Gaussians that starve are replaced
    by splitting heavy ones. `report` gets each iteration's number, model and log-likelihood per frame.
    """
    target = options.num_gauss
    start = options.num_gauss_init if 0 < options.num_gauss_init < target else target
    if len(frames) < FRAMES_PER_GAUSSIAN * start:
        raise InputError(
            f"expected at least {FRAMES_PER_GAUSSIAN * start} frames for {start} Gaussians, found {len(frames)}; "
            "give more data or lower --num-gauss"
        )
    rng = np.random.default_rng(abs(options.srand))
    gmm = _initial_model(frames, start, options.update.min_variance, rng)
    growing = max(options.num_iters // 2, 1)
    frames_needed = MAX_STEPS * max(FRAMES_PER_GAUSSIAN, options.update.min_gaussian_occupancy)
    for iteration in range(options.num_iters):
        size, likelihood = start + (target - start) * min(iteration, growing) // growing, 0.0
        gmm = split(gmm, size, TRAINING_PERTURBATION, rng)
        steps = int(np.clip(len(frames) // (frames_needed * size), 1, MAX_STEPS)) if iteration < growing else 1
        for step in range(steps):
            accs, part = accumulate(Kernel(gmm, device), [Utterance(frames[step::steps])], threads=threads)
            gmm = split(update(gmm, accs, options.update), size, TRAINING_PERTURBATION, rng)
            likelihood += part
        if report:
            report(iteration, gmm, likelihood / len(frames))
    return split(gmm, target, TRAINING_PERTURBATION, rng)


def _initial_model(frames: Array, size: int, min_variance: float, rng: "np.random.Generator") -> DiagGmm:
    """Put a Gaussian with the global variance on each of `size` random frames."""
    sample = frames[:: max(len(frames) // 20_000, 1)]
    variance = np.maximum(sample.var(axis=0, dtype=np.float64), min_variance)
    means = frames[rng.choice(len(frames), size, replace=False)]
    return DiagGmm(np.full(size, 1 / size), means, np.tile(variance, (size, 1)))
