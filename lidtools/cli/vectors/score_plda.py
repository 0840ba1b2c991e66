"""Score vectors by the PLDA log-likelihood ratio, against models of one or more enrolment vectors.

e.g.: score-plda --spk2utt=spk2utt --trials=trials plda.mdl ark:enroll.ark ark:test.ark scores
"""

from lidtools.cli.arguments import InputName, TextOutput, VectorReader
from lidtools.cli.enrolment import EnrolmentOptions, TableName, enrolment_groups
from lidtools.cli.loop import process, required
from lidtools.cli.scoring import TrialOptions, score_blocks

BLAS_THREADS = True


def run(
    groups: EnrolmentOptions,
    trials: TrialOptions,
    plda: InputName,
    enrolment: TableName,
    tests: VectorReader,
    scores: TextOutput,
) -> None:
    from lidtools.io.codecs import VECTOR
    from lidtools.io.models import read_model
    from lidtools.vectors.plda import Plda, PldaScorer

    model = read_model(plda, Plda)
    embedded = dict(required(process(enrolment_groups(enrolment, VECTOR, groups), model.embed)))
    score_blocks(list(embedded), tests, PldaScorer(model, list(embedded.values())), trials, scores)
