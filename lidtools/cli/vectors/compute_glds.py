"""Expand features into GLDS vectors: the average over frames of every monomial up to a degree.

e.g.: compute-glds --degree=3 scp:feats.scp ark:glds.ark
"""

from lidtools.cli.arguments import MatrixReader, VectorWriter
from lidtools.cli.loop import map_table, same_shape
from lidtools.vectors.expansion_options import GldsOptions


def run(options: GldsOptions, feats: MatrixReader, vectors: VectorWriter) -> None:
    from lidtools.vectors.glds import glds_vector

    map_table(same_shape(feats, from_axis=1), vectors, lambda frames: glds_vector(frames, options), threaded=True)
