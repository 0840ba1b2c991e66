"""Turn statistics into GMM supervectors: the MAP-adapted means, scaled for the linear kernel.

Their inner product is eq. 1 of Zhou et al.

e.g.: compute-gsv ubm.mdl ark:stats.ark ark:gsv.ark
"""

from lidtools.cli.arguments import Gmm, MatrixReader, VectorWriter
from lidtools.cli.loop import map_table
from lidtools.vectors.gsv_options import GsvOptions


def run(options: GsvOptions, ubm: Gmm, stats: MatrixReader, vectors: VectorWriter) -> None:
    from lidtools.vectors.gsv import compute_gsv

    map_table(stats, vectors, lambda sums: compute_gsv(ubm, sums, options))
