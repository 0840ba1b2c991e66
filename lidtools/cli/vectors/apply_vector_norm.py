"""Normalise vectors as est-vector-norm learned, and optionally to unit length.

e.g.: apply-vector-norm --unit-length norm.mdl ark:vectors.ark ark:-
"""

from lidtools.cli.arguments import InputName, VectorReader, VectorWriter
from lidtools.cli.loop import map_table
from lidtools.vectors.backend_options import LengthOptions


def run(options: LengthOptions, norm: InputName, vectors: VectorReader, output: VectorWriter) -> None:
    from lidtools.io.models import read_model
    from lidtools.vectors.norm import VectorNorm, unit_length

    apply = read_model(norm, VectorNorm).apply
    map_table(vectors, output, (lambda vector: unit_length(apply(vector))) if options.unit_length else apply)
