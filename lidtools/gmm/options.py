"""Settings of GMM training, adaptation and scoring."""

from dataclasses import dataclass, field

from lidtools.options import Options, option


@dataclass(frozen=True)
class UpdateOptions(Options):
    """The floors of a maximum-likelihood update, with Kaldi's names and defaults."""

    min_gaussian_occupancy: float = option(10.0, "Update only Gaussians that hold more frames than this.", minimum=0)
    min_gaussian_weight: float = option(1e-5, "Update only Gaussians whose weight is above this.", minimum=0)
    min_variance: float = option(1e-3, "Floor of every variance.", above=0)
    remove_low_count_gaussians: bool = option(True, "Remove the Gaussians that are too small to update.")


@dataclass(frozen=True)
class UbmOptions(Options):
    """Training of a GMM on frames in memory, with Kaldi's names and defaults."""

    num_gauss: int = option(100, "Number of Gaussians.", minimum=1)
    num_gauss_init: int = option(
        0, "Start with this many Gaussians and split them during the first half of training; 0 starts with all."
    )
    num_iters: int = option(50, "Number of EM iterations.", minimum=1)
    num_frames: int = option(200_000, "Train on this many frames, drawn at random from the input.", minimum=1)
    srand: int = option(0, "Random seed.")
    update: UpdateOptions = field(default_factory=UpdateOptions)


@dataclass(frozen=True)
class MapOptions(Options):
    relevance: float = option(16.0, "Relevance factor: the count at which data and UBM weigh the same.", minimum=0)


@dataclass(frozen=True)
class LlrOptions(Options):
    top_n: int = option(5, "Evaluate each frame on this many of the UBM's best Gaussians; 0 uses all.", minimum=0)
