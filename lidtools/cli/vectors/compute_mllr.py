"""Turn statistics into vectors of MLLR coefficients, one transform of the UBM's means per class.

The classes cluster the UBM's Gaussians. The stacked statistics of acc-class-stats give one transform per phone class
instead.

e.g.: compute-mllr --num-classes=4 final.ubm ark:stats.ark ark:mllr.ark
"""

from lidtools.cli.arguments import Gmm, MatrixReader, VectorWriter
from lidtools.cli.loop import map_table, same_shape
from lidtools.vectors.expansion_options import MllrOptions


def run(options: MllrOptions, ubm: Gmm, stats: MatrixReader, vectors: VectorWriter) -> None:
    from lidtools.vectors.mllr import MllrExpansion

    map_table(same_shape(stats), vectors, MllrExpansion(ubm, options), threaded=True)
