"""Turn statistics into i-vectors.

e.g.: extract-ivectors final.ubm extractor.mdl ark:stats.ark ark:ivectors.ark
"""

from itertools import islice

from lidtools.cli.arguments import Gmm, InputName, MatrixReader, VectorWriter
from lidtools.cli.subspace._factors import checked_stats


def run(ubm: Gmm, extractor: InputName, stats: MatrixReader, ivectors: VectorWriter) -> None:
    import numpy as np

    from lidtools.io.models import read_model
    from lidtools.subspace.ivector import BLOCK, IvectorExtractor, extract_ivectors

    model = read_model(extractor, IvectorExtractor, ubm)
    entries = checked_stats(ubm, stats)
    while block := dict(islice(entries, BLOCK)):
        for key, ivector in zip(block, extract_ivectors(ubm, model, np.array(list(block.values()))), strict=True):
            ivectors.write(key, ivector)
