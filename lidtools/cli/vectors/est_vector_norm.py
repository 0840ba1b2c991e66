"""Estimate a normalisation of each dimension on background vectors: by mean, variance, rank or as GLDS does.

e.g.: est-vector-norm --method=rank ark:background.ark norm.mdl
"""

from lidtools.cli.arguments import OutputName, VectorReader
from lidtools.cli.loop import each, same_shape
from lidtools.cli.spool import spool
from lidtools.vectors.backend_options import VectorNormOptions


def run(options: VectorNormOptions, vectors: VectorReader, norm: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.vectors.norm import estimate_norm

    write_model(norm, estimate_norm(spool(each(same_shape(vectors)))[1], options))
