"""Compute each utterance's statistics on a UBM.

They form a C x (1 + D) matrix: each Gaussian's count, and then its posterior-weighted sum of the frames.

e.g.: acc-stats ubm.mdl scp:feats.scp ark:stats.ark
"""

from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Annotated

from lidtools.cli.arguments import Argument, Gmm, MatrixWriter
from lidtools.cli.gmm._shared import DeviceOptions
from lidtools.cli.loop import map_table, process, regroup
from lidtools.io.text import read_lists
from lidtools.options import option


@dataclass(frozen=True)
class StatsOptions(DeviceOptions):
    spk2utt: str = option("", "Write one sum for each `name utterance...` line of this list.", metavar="FILE")


def run(options: StatsOptions, ubm: Gmm, feats: Annotated[str, Argument("rspecifier")], stats: MatrixWriter) -> None:
    from lidtools.gmm.kernel import Kernel
    from lidtools.gmm.stats import compute_stats, sum_stats
    from lidtools.io.codecs import MATRIX
    from lidtools.io.lookup import open_lookup
    from lidtools.io.tables import read_table

    compute = partial(compute_stats, Kernel(ubm, options.device))
    if not options.spk2utt:
        map_table(read_table(feats), stats, compute, threaded=True)
        return
    with open_lookup(feats, MATRIX) as table:
        groups = regroup(read_lists(options.spk2utt), table)
        members = ((key, (name, frames)) for name, entries in groups for key, frames in entries)
        results = process(members, lambda member: (member[0], compute(member[1])), threaded=True)
        for name, parts in groupby((result for _, result in results), key=lambda result: result[0]):
            stats.write(name, sum_stats(part for _, part in parts))
