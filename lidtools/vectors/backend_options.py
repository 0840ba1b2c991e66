"""Settings of the back ends that take any vectors: normalisation, SVMs and PLDA."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class VectorNormOptions(Options):
    """How each dimension is normalised on the background."""

    method: str = option(
        "standard",
        "centre: subtract the mean; standard: also divide by the standard deviation; rank: the fraction of the "
        "background below the value; glds: divide by the root of the mean, of vectors from compute-glds --squared.",
        choices=("centre", "standard", "rank", "glds"),
    )
    num_quantiles: int = option(256, "Background values that rank normalisation keeps for each dimension.", minimum=2)


@dataclass(frozen=True)
class LengthOptions(Options):
    """Length normalisation."""

    unit_length: bool = option(False, "Then scale each vector to length 1.")


@dataclass(frozen=True)
class SvmOptions(Options):
    """One SVM per model, against the background."""

    cost: float = option(1.0, "Cost C of a margin error, in units of 1 / the background's variance.", above=0)
    target_weight: float = option(10.0, "How many times more an error on an enrolment vector costs.", above=0)


@dataclass(frozen=True)
class PldaOptions(Options):
    """LDA, length normalisation and the two-covariance model."""

    lda_dim: int = option(0, "First reduce to this many dimensions by LDA; 0 keeps all.", minimum=0)
    normalize_length: bool = option(True, "Scale the whitened vectors to one length.")
    num_iters: int = option(10, "EM iterations.", minimum=0)
    smoothing: float | None = option(
        None,
        "How far to draw the between-class variances towards their mean; by default the data decides.",
        minimum=0,
        maximum=1,
    )
