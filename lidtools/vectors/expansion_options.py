"""Settings of the GLDS and MLLR expansions."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class GldsOptions(Options):
    """The polynomial expansion."""

    degree: int = option(3, "Highest degree of the monomials.", minimum=2, maximum=4)
    squared: bool = option(False, "Average the squares of the monomials, for est-vector-norm --method=glds.")


@dataclass(frozen=True)
class MllrOptions(Options):
    """The regression classes and the prior of their transforms."""

    num_classes: int = option(8, "Regression classes, found by clustering the UBM's Gaussians.", minimum=1)
    prior_frames: float = option(200.0, "Weight, in frames, of each class's pull towards the identity.", above=0)
