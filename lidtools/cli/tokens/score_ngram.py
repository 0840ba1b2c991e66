"""Score n-gram counts: the mean log-likelihood ratio of a target's n-gram model against the background's.

Each entry of the targets' table is one model, smoothed towards the background; sum-counts pools a target's utterances.

e.g.: score-ngram --trials=trials ngram.mdl ark:speaker_counts.ark ark:test_counts.ark scores
"""

from functools import partial

from lidtools.cli.arguments import InputName, TextOutput
from lidtools.cli.loop import process, required
from lidtools.cli.scoring import TrialOptions, score_each
from lidtools.cli.tokens._shared import CountReader
from lidtools.tokens.options import NgramLlrOptions


def run(
    options: NgramLlrOptions,
    trials: TrialOptions,
    model: InputName,
    targets: CountReader,
    tests: CountReader,
    scores: TextOutput,
) -> None:
    from lidtools.io.models import read_model
    from lidtools.tokens.ngram import NgramModel, llr_features, llr_weights
    from lidtools.tokens.sparse import SparseRows

    background = read_model(model, NgramModel)
    weights = dict(required(process(targets, partial(llr_weights, background, options=options))))
    rows = SparseRows(list(weights.values()))
    score_each(
        list(weights), tests, lambda test, chosen: rows.dot(llr_features(background, test))[chosen], trials, scores
    )
