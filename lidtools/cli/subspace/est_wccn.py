"""Learn a within-class covariance normalisation of vectors.

It holds each dimension's within-class variance, and the main directions of the within-class correlation.

e.g.: est-wccn --rank=64 ark:gsv.ark utt2spk wccn.mdl
"""

from lidtools.cli.arguments import KeyMap, OutputName, VectorReader
from lidtools.cli.subspace._within_class import labelled, report_rank
from lidtools.subspace.options import WccnOptions

BLAS_THREADS = True


def run(options: WccnOptions, vectors: VectorReader, utt2class: KeyMap, wccn: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.subspace.wccn import estimate_wccn
    from lidtools.subspace.within_class import stack_sessions

    model = estimate_wccn(*stack_sessions(labelled(vectors, utt2class)), options, overwrite=True)
    report_rank(options.rank, model.rank)
    write_model(wccn, model)
