"""T-norm: standardise each score by a cohort's scores on the same test.

Without --cohort-scores the other models are the cohort, which suits languages, and every model must be scored against
every test. With a cohort of fewer than three, only its mean is subtracted.

e.g.: tnorm scores scores.tnorm
"""

from dataclasses import dataclass

from lidtools.cli.arguments import OutputName
from lidtools.cli.scores._shared import ScoreFile, write_counted
from lidtools.options import Options, option


@dataclass(frozen=True)
class TnormOptions(Options):
    cohort_scores: str = option("", "The scores of cohort models against the same tests.", metavar="FILE")


def run(options: TnormOptions, scores: ScoreFile, scores_out: OutputName) -> None:
    from lidtools.io.scores import read_scores
    from lidtools.scores.norms import tnorm

    write_counted(scores_out, tnorm(scores, read_scores(options.cohort_scores) if options.cohort_scores else None))
