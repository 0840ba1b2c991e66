"""Enrol speakers or languages: adapt the UBM's means, with each session's own variation taken out.

Each member of a line of spk2utt is one session. Pool the utterances of a session with sum-stats first.

e.g.: lfa-adapt --spk2utt=spk2utt final.ubm lfa.mdl ark:stats.ark ark:models.ark
"""

from lidtools.cli.arguments import Gmm, InputName, MatrixWriter
from lidtools.cli.enrolment import EnrolmentOptions, TableName, enrolment_groups
from lidtools.cli.loop import map_table
from lidtools.cli.subspace._within_class import RankOptions, report_rank


def run(
    options: RankOptions, groups: EnrolmentOptions, ubm: Gmm, lfa: InputName, stats: TableName, models: MatrixWriter
) -> None:
    from lidtools.io.codecs import MATRIX
    from lidtools.io.models import read_model
    from lidtools.subspace.lfa import SessionModel, enroll

    model = read_model(lfa, SessionModel, ubm).truncated(options.rank)
    report_rank(options.rank, model.rank)
    map_table(enrolment_groups(stats, MATRIX, groups), models, lambda sessions: enroll(ubm, model, sessions))
