"""Remove the nuisance directions of est-nap from vectors.

e.g.: apply-nap --rank=16 nap.mdl ark:gsv.ark ark:-
"""

from lidtools.cli.arguments import InputName, VectorReader, VectorWriter
from lidtools.cli.loop import map_table
from lidtools.cli.subspace._within_class import RankOptions, report_rank


def run(options: RankOptions, nap: InputName, vectors: VectorReader, output: VectorWriter) -> None:
    from lidtools.io.models import read_model
    from lidtools.subspace.nap import Nap

    model = read_model(nap, Nap).truncated(options.rank)
    report_rank(options.rank, model.rank)
    map_table(vectors, output, model.apply, threaded=True)
