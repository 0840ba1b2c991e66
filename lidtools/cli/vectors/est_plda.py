"""Train a PLDA back end, with its centring, optional LDA and length normalisation, on i-vectors or any embeddings.

e.g.: est-plda --lda-dim=80 ark:ivectors.ark utt2spk plda.mdl
"""

from lidtools.cli.arguments import KeyMap, OutputName, VectorReader
from lidtools.cli.loop import join, stack_table
from lidtools.io.log import log, warn
from lidtools.vectors.backend_options import PldaOptions

BLAS_THREADS = True


def run(options: PldaOptions, vectors: VectorReader, utt2class: KeyMap, plda: OutputName) -> None:
    from lidtools.io.models import write_model
    from lidtools.vectors.plda import estimate_plda

    keys, stacked = stack_table((key, vector) for key, (vector, _) in join(vectors, utt2class, "class"))
    model = estimate_plda(stacked, [utt2class[key] for key in keys], options)
    asked = options.lda_dim or stacked.shape[1]
    (warn if len(model.psi) < asked else log)(f"using dimension {len(model.psi)} of {asked}")
    write_model(plda, model)
