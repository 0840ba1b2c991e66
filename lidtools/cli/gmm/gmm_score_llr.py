"""Score frames against adapted GMMs: the log-likelihood ratio to the UBM, per frame.

This is eq. 5 of Zhou et al., evaluated on the UBM's best Gaussians for each frame.

e.g.: gmm-score-llr --trials=trials ubm.mdl ark:models.ark scp:feats.scp scores.txt
"""

from lidtools.cli.arguments import Gmm, MatrixReader, TextOutput
from lidtools.cli.gmm._shared import load_models
from lidtools.cli.scoring import TrialOptions, score_each
from lidtools.gmm.options import LlrOptions


def run(
    options: LlrOptions, trials: TrialOptions, ubm: Gmm, models: MatrixReader, feats: MatrixReader, scores: TextOutput
) -> None:
    from lidtools.gmm.llr import FrameLlr

    names, means = load_models(ubm, models)
    score_each(names, feats, FrameLlr(ubm, means, options.top_n), trials, scores, threaded=True)
