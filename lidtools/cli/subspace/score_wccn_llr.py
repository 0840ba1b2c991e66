"""Score statistics against adapted GMMs by WCCN-LLR, which plays down the directions of session variability.

The score is half of eq. 19 of Zhou et al., per frame.

e.g.: score-wccn-llr ubm.mdl subspace.mdl ark:models.ark ark:test_stats.ark scores.txt
"""

from lidtools.cli.arguments import Gmm, InputName, MatrixReader, TextOutput
from lidtools.cli.gmm._shared import load_models
from lidtools.cli.scoring import TrialOptions, score_blocks
from lidtools.cli.subspace._within_class import RankOptions, report_rank

BLAS_THREADS = True


def run(
    options: RankOptions,
    trials: TrialOptions,
    ubm: Gmm,
    subspace: InputName,
    models: MatrixReader,
    stats: MatrixReader,
    scores: TextOutput,
) -> None:
    from lidtools.io.models import read_model
    from lidtools.subspace.wccn_llr import WccnLlr, WccnSubspace

    model = read_model(subspace, WccnSubspace, ubm=ubm).truncated(options.rank)
    report_rank(options.rank, model.rank)
    names, means = load_models(ubm, models)
    score_blocks(names, stats, WccnLlr(ubm, model, means), trials, scores)
