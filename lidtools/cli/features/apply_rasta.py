"""Band-pass filter each feature along time, which removes a fixed channel.

The first four frames come out as zero.

e.g.: apply-rasta scp:mfcc.scp ark:-
"""

from functools import partial

from lidtools.cli.arguments import MatrixReader, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table
from lidtools.features.options import RastaOptions


def run(options: RastaOptions, feats: MatrixReader, output: MatrixWriter) -> None:
    from lidtools.features.normalise import rasta

    map_table(with_frames(feats), output, partial(rasta, options=options))
