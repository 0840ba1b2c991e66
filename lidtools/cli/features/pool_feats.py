"""Join the frames of several utterances into one segment.

Each line of seg2utt is a segment and its utterances. Normalise each utterance before pooling.

e.g.: pool-feats eval_30s.seg2utt scp:feats.scp ark:-
"""

from lidtools.cli.arguments import KeyLists, MatrixLookup, MatrixWriter
from lidtools.cli.features._shared import with_frames
from lidtools.cli.loop import map_table, regroup, same_shape
from lidtools.errors import NothingToDoError


def run(seg2utt: KeyLists, feats: MatrixLookup, output: MatrixWriter) -> None:
    import numpy as np

    from lidtools.arrays import Array

    def pool(pieces: list[Array]) -> Array:
        if not pieces:
            raise NothingToDoError("it has no frames")
        return np.concatenate(pieces)

    segments = (
        (segment, [frames for _, frames in same_shape(with_frames(members), from_axis=1)])
        for segment, members in regroup(seg2utt, feats)
    )
    map_table(segments, output, pool)
