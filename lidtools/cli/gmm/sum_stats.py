"""Add up the statistics of each speaker, language or segment.

e.g.: sum-stats lang2utt ark:stats.ark ark:language_stats.ark
"""

from lidtools.cli.arguments import KeyLists, MatrixLookup, MatrixWriter
from lidtools.cli.loop import map_table, regroup


def run(spk2utt: KeyLists, stats: MatrixLookup, sums: MatrixWriter) -> None:
    from lidtools.gmm.stats import sum_stats

    map_table(regroup(spk2utt, stats), sums, lambda members: sum_stats(part for _, part in members))
