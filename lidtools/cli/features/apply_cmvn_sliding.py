"""Subtract the mean of a sliding window from each frame, and perhaps normalise the variance.

e.g.: apply-cmvn-sliding --center=true --cmn-window=300 scp:mfcc.scp ark:-
"""

from dataclasses import dataclass
from functools import partial

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table
from lidtools.features.options import CmvnOptions
from lidtools.options import option


@dataclass(frozen=True)
class SlidingOptions(CmvnOptions):
    max_warnings: int = option(5, "Accepted for Kaldi's sake: flooring a variance gives no warning here.")


def run(options: SlidingOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.normalise import sliding_cmvn

    map_table(with_frames(feats), output, partial(sliding_cmvn, options=options))
