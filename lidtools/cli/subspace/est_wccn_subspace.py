"""Learn the within-class subspace of WCCN-LLR from the statistics of labelled sessions.

Give one entry a recording session; sum-stats pools a session's utterances. Memory is 4 x C x D bytes a session.

e.g.: est-wccn-subspace --rank=32 ubm.mdl ark:stats.ark utt2lang subspace.mdl
"""

from lidtools.cli.arguments import Gmm, KeyMap, MatrixReader, OutputName
from lidtools.cli.loop import join, process
from lidtools.cli.subspace._within_class import report_rank
from lidtools.subspace.options import WccnOptions

BLAS_THREADS = True


def run(options: WccnOptions, ubm: Gmm, stats: MatrixReader, utt2class: KeyMap, subspace: OutputName) -> None:
    from lidtools.arrays import Array
    from lidtools.gmm.stats import check_stats
    from lidtools.io.models import write_model
    from lidtools.subspace.wccn_llr import estimate_subspace

    def session(entry: tuple[Array, str]) -> tuple[str, Array]:
        check_stats(ubm, entry[0])
        return entry[1], entry[0]

    model = estimate_subspace(ubm, (pair for _, pair in process(join(stats, utt2class, "class"), session)), options)
    report_rank(options.rank, model.rank)
    write_model(subspace, model, ubm=ubm)
