"""Learn a nuisance attribute projection: the directions in which the vectors of one class differ most.

e.g.: est-nap --rank=64 ark:gsv.ark utt2spk nap.mdl
"""

from lidtools.cli.arguments import KeyMap, OutputName, VectorReader
from lidtools.cli.subspace._within_class import labelled, report_rank
from lidtools.subspace.options import SubspaceOptions

BLAS_THREADS = True


def run(options: SubspaceOptions, vectors: VectorReader, utt2class: KeyMap, nap: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.subspace.nap import estimate_nap
    from lidtools.subspace.within_class import stack_sessions

    model = estimate_nap(*stack_sessions(labelled(vectors, utt2class)), options, overwrite=True)
    report_rank(options.rank, model.rank)
    write_model(nap, model)
