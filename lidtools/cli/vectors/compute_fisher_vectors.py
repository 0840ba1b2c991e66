"""Turn statistics into unit-length Fisher vectors, which suit short utterances better than supervectors do.

With a UBM of one Gaussian, the vector is the direction of the standardised mean frame.

e.g.: compute-fisher-vectors ubm.mdl ark:stats.ark ark:vectors.ark
"""

from lidtools.cli.arguments import Gmm, MatrixReader, VectorWriter
from lidtools.cli.loop import map_table


def run(ubm: Gmm, stats: MatrixReader, vectors: VectorWriter) -> None:
    from lidtools.vectors.fisher import fisher_vector

    map_table(stats, vectors, lambda sums: fisher_vector(ubm, sums))
