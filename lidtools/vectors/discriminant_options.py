"""Settings of Fisher vectors and of the linear discriminant that scores them."""

from dataclasses import dataclass

from lidtools.options import Options, option


@dataclass(frozen=True)
class SoftenOptions(Options):
    exponent: float = option(0.5, "Raise each weighted Gaussian to this power.", minimum=0.01, maximum=100)


@dataclass(frozen=True)
class DiscriminantOptions(Options):
    ridge: float = option(
        1.5, "Penalty on the weights, in units of a vector's mean squared distance from the centre.", above=0
    )
    folds: int = option(4, "Groups of sessions in cross-validation.", minimum=2, maximum=100)
