"""Adapt the UBM's means to each entry's statistics.

Each model is a C x D matrix of means. Its weights and variances are the UBM's.

e.g.: gmm-map-adapt ubm.mdl ark:language_stats.ark ark:models.ark
"""

from lidtools.cli.arguments import Gmm, MatrixReader, MatrixWriter
from lidtools.cli.loop import map_table
from lidtools.gmm.options import MapOptions


def run(options: MapOptions, ubm: Gmm, stats: MatrixReader, models: MatrixWriter) -> None:
    from lidtools.gmm.adapt import map_means

    map_table(stats, models, lambda sums: map_means(ubm, sums, options.relevance))
