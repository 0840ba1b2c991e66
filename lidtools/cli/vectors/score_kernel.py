"""Score test vectors by their inner product or cosine with each model, after centring both.

A model is an enrolment vector or, with --utt2class, the mean of a class's vectors. The centre is the mean of the
models, which suits languages; for speakers give --background. Apply NAP or WCCN to all vectors first.

e.g.: score-kernel --utt2class=utt2lang ark:train_gsv.ark ark:test_gsv.ark scores.txt
"""

from dataclasses import dataclass

from lidtools.cli.arguments import TextOutput, VectorReader
from lidtools.cli.loop import each, required, same_shape
from lidtools.cli.scoring import TrialOptions, score_blocks
from lidtools.cli.subspace._within_class import labelled
from lidtools.io.text import read_map
from lidtools.options import option
from lidtools.vectors.gsv_options import KernelOptions

BLAS_THREADS = True


@dataclass(frozen=True)
class ScoreOptions(KernelOptions, TrialOptions):
    utt2class: str = option("", "Average the enrolment vectors by these `utterance class` lines.", metavar="FILE")
    background: str = option("", "Centre on the mean of these vectors.", metavar="RSPECIFIER")


def run(options: ScoreOptions, enroll: VectorReader, tests: VectorReader, scores: TextOutput) -> None:
    import numpy as np

    from lidtools.io.codecs import VECTOR
    from lidtools.io.tables import read_table
    from lidtools.vectors.kernel import KernelScorer, class_means

    centre = None
    if options.background:
        background = each(same_shape(read_table(options.background, VECTOR)))
        centre = class_means(("", vector) for _, vector in required(background))[""]
    sessions = labelled(enroll, read_map(options.utt2class)) if options.utt2class else each(same_shape(enroll))
    means = class_means(required(sessions))
    names = list(means)
    scorer = KernelScorer(np.stack([means.pop(name) for name in names]), centre, options.cosine)
    score_blocks(names, tests, scorer, options, scores)
