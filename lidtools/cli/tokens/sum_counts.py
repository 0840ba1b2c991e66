"""Add up the n-gram counts of each speaker, language or segment.

e.g.: sum-counts spk2utt ark:counts.ark ark:speaker_counts.ark
"""

from lidtools.cli.arguments import KeyLists
from lidtools.cli.loop import map_table, regroup
from lidtools.cli.tokens._shared import CountLookup, CountWriter


def run(spk2utt: KeyLists, counts: CountLookup, sums: CountWriter) -> None:
    from lidtools.tokens.counts import sum_counts

    map_table(regroup(spk2utt, counts), sums, lambda members: sum_counts(part for _, part in members))
