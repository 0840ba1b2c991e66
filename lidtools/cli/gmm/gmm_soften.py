"""Write a GMM that spreads each frame over more Gaussians: its posteriors are the input's, raised to a power.

Use it to collect statistics, and keep the original as the UBM that they are measured from.

e.g.: gmm-soften ubm.mdl soft.mdl
"""

from lidtools.cli.arguments import Gmm, OutputName
from lidtools.vectors.discriminant_options import SoftenOptions


def run(options: SoftenOptions, gmm: Gmm, softened: OutputName) -> None:
    from lidtools.io.gmm import write_gmm
    from lidtools.vectors.fisher import soften

    write_gmm(softened, soften(gmm, options))
