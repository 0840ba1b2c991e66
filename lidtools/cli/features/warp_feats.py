"""Map each feature to a normal distribution by its rank in a sliding window.

Run it after unvoiced frames are dropped.

e.g.: warp-feats --warp-window=301 scp:voiced.scp ark:-
"""

from functools import partial

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table
from lidtools.features.options import WarpOptions


def run(options: WarpOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.normalise import warp_features

    map_table(with_frames(feats), output, partial(warp_features, options=options), threaded=True)
