"""Score statistics against the models of lfa-adapt, per frame, with the test's session compensated.

Give the same --rank as to lfa-adapt. Speaker scores are best followed by ztnorm or snorm.

e.g.: score-lfa --trials=trials final.ubm lfa.mdl ark:models.ark ark:stats.ark scores
"""

from lidtools.cli.arguments import Gmm, InputName, MatrixReader, TextOutput
from lidtools.cli.gmm._shared import load_models
from lidtools.cli.scoring import TrialOptions, score_blocks
from lidtools.cli.subspace._within_class import RankOptions
from lidtools.subspace.factor_options import LfaScoreOptions


def run(
    options: LfaScoreOptions,
    use: RankOptions,
    trials: TrialOptions,
    ubm: Gmm,
    lfa: InputName,
    models: MatrixReader,
    stats: MatrixReader,
    scores: TextOutput,
) -> None:
    from lidtools.io.models import read_model
    from lidtools.subspace.lfa import LfaScorer, SessionModel

    names, means = load_models(ubm, models)
    scorer = LfaScorer(ubm, read_model(lfa, SessionModel, ubm).truncated(use.rank), means, options)
    del means
    score_blocks(names, stats, scorer, trials, scores)
