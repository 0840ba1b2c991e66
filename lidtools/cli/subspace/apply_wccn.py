"""Normalise vectors by the within-class covariance of est-wccn.

e.g.: apply-wccn --rank=16 wccn.mdl ark:gsv.ark ark:-
"""

from lidtools.cli.arguments import InputName, VectorReader, VectorWriter
from lidtools.cli.loop import map_table
from lidtools.cli.subspace._within_class import RankOptions, report_rank


def run(options: RankOptions, wccn: InputName, vectors: VectorReader, output: VectorWriter) -> None:
    from lidtools.io.models import read_model
    from lidtools.subspace.wccn import Wccn

    model = read_model(wccn, Wccn).truncated(options.rank)
    report_rank(options.rank, model.rank)
    map_table(vectors, output, model.apply, threaded=True)
