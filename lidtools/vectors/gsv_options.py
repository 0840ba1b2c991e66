"""Settings of GMM supervectors and of kernel scoring."""

from dataclasses import dataclass

from lidtools.gmm.options import MapOptions
from lidtools.options import Options, option


@dataclass(frozen=True)
class GsvOptions(MapOptions):
    subtract_ubm: bool = option(True, "Measure the means from the UBM's, which moves only the origin.")


@dataclass(frozen=True)
class KernelOptions(Options):
    cosine: bool = option(False, "Divide each inner product by the lengths of its two centred vectors.")
